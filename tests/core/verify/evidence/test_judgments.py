"""Finding a variant's judgment by its content. The main verdict is "supported"."""

import random

import pytest
from gatedeck.core.verify.evidence.keys import KeyMeaning, read_key
from helpers import foreign_claim

VARIANT = "verify/C1_first/variants/model-swap-0"
AUDIT = "verify/C1_first/variant_audit/EXPERIMENT_AUDIT.json"
PASSED = {"overall_verdict": "pass"}


def claim_with(space, files, variants=1, main="supported"):
    foreign_claim(space, variants=[None] * variants)
    space.write("refine-logs/main-experiment-verdicts.json", {"C1": main})
    for name, content in files.items():
        space.write(name if name == AUDIT else f"{VARIANT}/{name}", content)
    return space.run("claims", "--json").json[0]


SAYS_NO = {
    "in a result file": {"out/totals.json": {"claim_supported": False}},
    "under a decorated key": {"verdict.json": {"isConsistentWithMainFlag": "no"}},
    "under a negated key": {"verdict.json": {"contradicts_main_experiment": True}},
    "as 0": {"summary.json": {"supports_claim": 0}},
    "deep inside": {"a.json": {"b": [{"c": {"claim_holds": False}}]}},
    "wrapped": {"a.json": {"claim_supported": {"value": False, "why": "flat"}}},
    "as a word": {"a.json": {"verdict": "not supported (flat)"}},
    "as a bare fail": {"verdict.json": {"verdict": "fail"}},
    "as a criterion": {"verdict.json": {"success_criterion_met": False}},
    "in the audit": {AUDIT: PASSED | {"outcome": {"claim_supported": False}}},
    "beside a part that holds": {
        "verdict.json": {"claim_supported": "fail", "probe_claim_supported": True}
    },
    "beside a seed that holds": {
        "verdict.json": {
            "claim_supported": False,
            "seeds": [{"claim_supported": True}, {"claim_supported": False}],
        }
    },
    "beside the main experiment's": {
        "a.json": {
            "main_experiment": {"claim_supported": True},
            "variant": {"claim_supported": False},
        }
    },
    "beside a sanity run": {
        "a.json": {"claim_supported": False, "sanity": {"claim_supported": True}},
        "results_sanity/verdict.json": {"claim_supported": True},
    },
    "under the claim's id": {
        "a.json": {"C1": {"claim_supported": False}, "C2": {"claim_supported": True}}
    },
    "beside an old copy": {
        "verdict.json": {"claim_supported": False},
        "verdict_old.json": {"claim_supported": True},
    },
}


@pytest.mark.parametrize("files", SAYS_NO.values(), ids=SAYS_NO)
def test_a_judgment_is_found(space, files):
    assert claim_with(space, files)["state"] == "FAIL"


SETTLES_NOTHING = {
    "only in a sanity run": {"sanity/verdict.json": {"claim_supported": True}},
    "about the labels": {
        "verdict.json": {"labels_agree": True, "gate_verdict": "pass"}
    },
    "about the settings": {AUDIT: PASSED | {"seeds_consistent_with_main": True}},
    "the audit's own verdict": {AUDIT: {"verdict": "pass", "variant_verdict": "pass"}},
    "a pass in a result file": {"gate.json": {"verdict": "pass"}},
    "the null hypothesis": {"verdict.json": {"null_hypothesis_supported": True}},
    "a yes that is taken back": {"verdict.json": {"claim_supported": "supported: no"}},
    "a sentence": {"verdict.json": {"claim_supported": "Support is absent here"}},
    "a template": {"verdict.json": {"claim_supported": "pass | fail"}},
    "a control's": {"a.json": {"positive_control": {"claim_supported": True}}},
    "a config's": {"config.json": {"supports_claim": True}},
    "a dry run's": {"verdict.json": {"claim_supported": True, "dry_run": True}},
    "a copy for a run that never was": {
        "verdict.json": {"claim_supported": True, "status": "not_run"}
    },
    "another claim's key": {"verdict.json": {"c2_claim_supported": True}},
    "another claim's file": {
        "verdict.json": {"claim_id": "C2", "claim_supported": True}
    },
    "a seed without one": {
        "a.json": {"seeds": [{"claim_supported": True}, {"claim_supported": None}]}
    },
    "a reason": {"verdict.json": {"claim_supported_reason": "supported by the data"}},
    "an expectation": {"plan.json": {"expected_claim_supported": True}},
    "seeds that differ": {
        "a.json": {"1": {"claim_supported": True}, "2": {"claim_supported": False}}
    },
    "files that differ": {
        "verdict.json": {"claim_supported": True},
        "summary.json": {"claim_supported": False},
    },
    "the audit differs": {
        "verdict.json": {"claim_supported": True},
        AUDIT: PASSED | {"variant_claim_supported": False},
    },
    "one is cut off": {
        "verdict.json": {"claim_supported": True},
        "summary.json": '{"claim_supported": fa',
    },
    "a result of gatedeck's own variant": {
        "variant.json": {"format": 1},
        "result.json": {"claim_supported": True},
    },
}


@pytest.mark.parametrize("files", SETTLES_NOTHING.values(), ids=SETTLES_NOTHING)
def test_what_is_no_judgment(space, files):
    assert claim_with(space, files)["state"] == "PENDING"


def test_a_bare_pass_is_ambiguous_beside_a_negative_main_verdict(space):
    files = {"verdict.json": {"verdict": "pass"}}
    assert claim_with(space, files, main="not-supported")["state"] == "PENDING"


def test_the_path_is_cited(space):
    claim = claim_with(space, SAYS_NO["deep inside"])
    source = f"{VARIANT}/a.json · b.0.c.claim_holds (alias)"
    assert claim["variants"][0]["judged_in"] == source


def test_a_conflict_names_both_fields(space):
    step = claim_with(space, SETTLES_NOTHING["files that differ"])["why"][-2]["text"]
    assert "verdict.json · claim_supported contradicts" in step
    assert "summary.json · claim_supported" in step


@pytest.mark.parametrize(
    "breakdown",
    [
        {
            "model-swap-0": {"claim_supported": True},
            "model_swap_1": {"claim_supported": False},
        },
        [
            {"name": "model-swap-0", "claim_supported": True},
            {"variant_tag": "model-swap-1", "claim_supported": False},
        ],
    ],
)
def test_an_audit_may_judge_each_variant(space, breakdown):
    claim = claim_with(space, {AUDIT: PASSED | {"variants": breakdown}}, variants=2)
    assert [variant["agrees"] for variant in claim["variants"]] == [True, False]


def test_variants_that_the_audit_does_not_name_are_flagged(space):
    foreign_claim(space, variants=[{"claim_supported": True}] * 2)
    space.write(AUDIT, PASSED | {"variant": "model-swap-1"})
    status = space.status()
    (flag,) = status.tree.claims[0].assessment.flags
    assert flag.startswith("model-swap-0")
    assert status.attention == []


def test_the_main_verdict_may_be_only_in_the_ledger(space):
    foreign_claim(space, variants=[None])
    space.write(f"{VARIANT}/verdict.json", {"claim_supported": False})
    main = {"verdict": "partial [provisional]", "key_stats": "gain 0.1"}
    space.write(
        "claims_ledger.json", {"claims": [{"id": "C1", "main_experiment": main}]}
    )
    (claim,) = space.run("claims", "--json").json
    assert claim["conclusion"] == "refuted"
    assert claim["main_metric"] == "gain 0.1"


@pytest.mark.parametrize("seed", range(30))
def test_filler_and_spelling_do_not_change_what_a_key_means(seed):
    rng = random.Random(seed)
    words, meaning = rng.choice(
        [
            (["claim", "supported"], KeyMeaning.SUPPORT),
            (["supports", "the", "claim"], KeyMeaning.SUPPORT),
            (["agrees", "with", "main", "experiment"], KeyMeaning.AGREEMENT),
        ]
    )
    before = rng.sample(["is", "final", "variant", "overall"], rng.randrange(3))
    after = rng.sample(["flag", "bool", "indicator"], rng.randrange(2))
    words = [*before, *words, *after]
    key = rng.choice(
        ["_".join(words), " ".join(words).upper(), "".join(map(str.title, words))]
    )
    reading = read_key(key)
    assert reading.meaning is meaning
    assert not reading.is_negated
    assert not reading.is_qualified


@pytest.mark.parametrize("value", ["supported (3 of 3 seeds)", "PASS — the gain holds"])
def test_a_remark_may_follow_the_word(space, value):
    assert claim_with(space, {"a.json": {"claim_supported": value}})["state"] == "PASS"


@pytest.mark.parametrize(
    ("key", "state"), [("integrity_status", "FAIL"), ("verdict", "PENDING")]
)
def test_an_audit_may_fail_one_variant_in_a_list(space, key, state):
    foreign_claim(space, variants=[{"claim_supported": each} for each in (True, False)])
    listed = [{"variant": "model-swap-0", key: "fail"}]
    space.write(AUDIT, {"overall_verdict": "warn", "variants": listed})
    assert space.status().tree.claims[0].state == state
