import json
import operator
import re

import pytest
from gatedeck.core.verify.roles import code_checks, criterion, prose
from gatedeck.core.verify.roles.questions import Brief, Sample, Undecided
from gatedeck.core.verify.roles.steering import steering_sweep
from hypothesis import given
from hypothesis import strategies as st
from studies import THREE, answer, folder, launches, resume, states, study
from terminal import console
from vendor import serving

# Answers every role sensibly. behave.json overrides a role, and "fail" makes it crash.
AGENT = """
import json, os, sys
def reply(role, q, behave={}):
    if role in behave:
        return behave[role]
    if role == "extract":
        return {"verdicts": {c["id"]: {"main_experiment_verdict": "supported"} for c in q["claims"]}}
    if role == "swaps":
        return {"swaps": [{"dimension": d, "name": f"idea{len(q['rejected'])}"} for d in q["dimensions"]]}
    if role == "implement":
        files = {"wrap.py": f"exec(open('experiment.py').read())  # {len(q['findings'])}"}
        return {"command": ["{python}", "{dir}/wrap.py", "{result}", q["swap"]["name"]], "files": files}
    if role == "critique":
        return {"rejected": [{"tag": tag, "reason": "too easy"} for tag in q["swaps"] if behave.get("strict")]}
    return {
        "audit": {"overall_verdict": "fail" if q.get("subject") == behave.get("fail_audit", 0) else "PASS"},
        "pick": {"picked": [q.get("claims", [{"id": 0}])[-1]["id"]]},
        "review": {"findings": []},
        "judge": {"claim_supported": "pass"},
    }[role]
if __name__ == "__main__":
    asked = json.load(sys.stdin)
    open("asked", "a").write(json.dumps([asked["role"], asked["question"]]) + "\\n")
    found = reply(asked["role"], asked["question"], json.load(open("behave.json")))
    sys.exit("down") if found == "fail" else print(json.dumps(found))
"""
ROLES = {
    "extract",
    "audit",
    "pick",
    "swaps",
    "critique",
    "implement",
    "review",
    "judge",
}


def with_agent(space, behave=None, verify='backend = "command"', **more):
    study(space, verify=f'{verify}\nagent = ["{{python}}", "agent.py"]', **more)
    space.write("agent.py", AGENT)
    space.write("behave.json", behave or {})
    return space


def asked(space, role):
    return [question for name, question in space.rows("asked") if name == role]


def test_every_role_by_command_and_none_twice(space):
    assert with_agent(space, claims=2).run("verify", "--auto-deploy").code == 0
    assert states(space) == {"C1": "INTEGRITY_ONLY", "C2": "PASS"}
    assert {role for role, _ in space.rows("asked")} == ROLES
    assert "supported" not in json.dumps(asked(space, "judge"))
    before = space.read("asked")
    assert resume(space).code == 0 and space.read("asked") == before


def test_two_rounds_of_critique_and_review_and_then_a_person(space):
    critical = {"findings": [{"severity": "CRITICAL", "text": "leaks"}]}
    assert (
        with_agent(space, {"strict": True, "review": critical})
        .run("verify", "--auto-deploy", "--no-wait")
        .code
        == 3
    )
    assert [
        len(asked(space, role)) for role in ("swaps", "critique", "implement", "review")
    ] == [2, 2, 2, 2]
    assert asked(space, "swaps")[1]["rejected"] == {"model-swap-idea0": "too easy"}
    assert asked(space, "implement")[1]["findings"][0]["text"] == "leaks"
    variant = space.pending("deploy").request.plan["variants"][0]
    assert variant["findings"] == [
        "CRITICAL: the critique rejects this swap: too easy",
        "CRITICAL: leaks",
    ]
    assert "+exec(" in variant["diff"] and not launches(space)


def test_only_the_critique_and_the_review_degrade(space):
    with_agent(space, {"critique": "fail", "review": "fail", "judge": "fail"}).run(
        "verify", "--no-wait"
    )
    assert "[pending external review]" in space.read(f"{folder(space)}/PLAN.md")
    assert (
        "was not reviewed"
        in answer(space, "deploy").request.plan["variants"][0]["findings"][1]
    )
    stopped = resume(space)
    assert (stopped.code, "the judge role (command) failed" in stopped.err) == (2, True)
    assert space.status().attention[0].title == "Verification stopped in phase 8"
    space.write("behave.json", {})
    assert (
        resume(space).code == 0
        and states(space) == {"C1": "PASS"}
        and len(launches(space)) == 1
    )


def test_a_claim_level_audit_failure_excludes_every_variant(space):
    with_agent(
        space, {"fail_audit": "variants"}, 'roles = {audit = "command"}', swaps=THREE
    ).run("verify", "--auto-deploy")
    assert states(space) == {"C1": "ZERO_ELIGIBLE_VARIANTS"}
    assert [
        json.loads(p.read_text())["integrity_status"]
        for p in space.root.rglob("verdict.json")
    ] == ["fail"] * 3


def test_a_method_swap_stays_in_its_family(space):
    swaps = [
        {"dimension": "method", "name": "patching", "family": "causal"},
        {"dimension": "method", "name": "sae", "family": "probing/sae"},
    ]
    family = '[verify.claims.C1]\nfamily = "probing/residual"'
    study(space, swaps=swaps, more=family).run("verify", "--auto-deploy")
    assert launches(space) == ["C1/method-swap-sae"]
    result = with_agent(
        space, {"swaps": {"swaps": swaps[:1]}}, swaps=swaps, more=family
    ).run("verify", "--fresh")
    assert (result.code, "must have the family probing/residual" in result.err) == (
        2,
        True,
    )


def test_the_rules_replace_a_swap_that_changes_nothing(space):
    study(
        space,
        swaps=[
            {"dimension": "model", "name": "small"},
            {"dimension": "model", "name": "big"},
        ],
    )
    space.run("verify", "--auto-deploy")
    assert launches(space) == [
        "C1/model-swap-big"
    ] and "Round 1 rejected" in space.read(f"{folder(space)}/PLAN.md")


def test_an_implementation_cannot_write_outside_its_folder(space):
    bad = {"implement": {"command": ["true"], "files": {"../../../experiment.py": ""}}}
    assert "cannot be written" in with_agent(space, bad).run(
        "verify"
    ).err and space.read("experiment.py")


async def test_what_the_rules_cannot_check_goes_to_one_review(space):
    study(space, 2, truth="").run("verify", "--auto-deploy", "--no-wait")
    assert states(space) == {"C1": "PENDING", "C2": "PENDING"}
    assert (
        space.run(
            "approve", space.pending().id, "--answer", '{"confirmed": ["C9"]}'
        ).code
        == 2
    )
    async with console(space.root) as terminal:
        await terminal.press("enter", then="C2/gt_provenance")
        await terminal.press("space", then="1 unticked will fail")
        await terminal.press("a", then="Approve?")
        await terminal.press("y")
        await terminal.until(
            lambda: (
                space.load("verify/RUN.json")["status"] == "done"
                and not space.status().tree.live
            )
        )
    assert (
        states(space) == {"C1": "INCONCLUSIVE", "C2": "PASS"}
        and len(space.status().checkpoints) == 1
    )


def test_every_role_by_the_operator(space):
    result, seen = (
        study(space, 2, verify='backend = "operator"').run(
            "verify", "--auto-deploy", "--no-wait"
        ),
        set(),
    )
    while result.code == 3:
        checkpoint = space.pending("review")
        seen.add(role := checkpoint.request.plan["role"])
        assert space.run("approve", checkpoint.id, "--answer", '{"wrong": 1}').code == 2
        answer(
            space, "review", **({"claim_supported": "fail"} if role == "judge" else {})
        )
        result = resume(space)
    assert seen == ROLES and states(space) == {"C1": "FAIL", "C2": "INTEGRITY_ONLY"}


def model(system, user):
    agent = {"__name__": "agent"}
    exec(AGENT, agent)
    return agent["reply"](re.search(r"Role: (\w+)", system)[1], json.loads(user))


def with_model(space, vendor, provider="openai", price="input = 10\noutput = 100"):
    settings = f'[llm]\nprovider = "{provider}"\nmodel = "m"\nbase_url = "{vendor.url}"\nretry_seconds = 0\nmax_tokens = 100'
    return study(
        space,
        2,
        verify='backend = "llm"',
        more=f"{settings}\nattempts = 6\ntimeout_seconds = 2\n[spend.prices.m]\n{price}",
    )


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_every_role_by_a_model_through_faults(space, secret, provider):
    with serving(model) as vendor:
        assert (
            with_model(space, vendor, provider)
            .run("verify", "--auto-deploy", "--no-wait")
            .code
            == 3
        )
        assert not vendor.requests
        answer(space, "spend", cap=3)
        vendor.faults = ["refusal"]
        assert "m refused" in resume(space).err
        vendor.faults = [429, 500, "stall", "broken", "garbage"]
        assert resume(space).code == 0
    assert states(space)["C2"] == "PASS" and secret in vendor.headers[0]
    assert (
        space.load(f"{folder(space, 'C2')}/variants/model-swap-idea0/verdict.json")[
            "model"
        ]
        == "m"
    )
    rows = [
        line.split(",") for line in space.read("evals/cost_ledger.csv").splitlines()[1:]
    ]
    assert sum(int(row[5]) for row in rows) == len(vendor.requests)
    assert sum(float(row[3]) for row in rows) > 0.002 * (
        len(vendor.requests) - 1
    )  # lost answers count in full
    assert not any(
        secret.encode() in path.read_bytes()
        for path in space.root.rglob("*")
        if path.is_file()
    )


def test_a_model_needs_a_price_and_asks_again_at_its_cap(space):
    with serving(model) as vendor:
        assert (
            "price of m is unknown"
            in with_model(space, vendor, price="").run("verify").err
        )
        with_model(space, vendor)
        assert resume(space).code == 3
        answer(space, "spend", cap=0.0001)
        assert resume(space).code == 3 and not vendor.requests
        answer(space, "spend", "reject")
        assert resume(space).code == 1 and not vendor.requests


@given(
    st.integers(-999, 999),
    st.integers(-999, 999),
    st.sampled_from([">=", ">", "<", "<=", "==", "!="]),
)
def test_a_criterion_compares_the_decimals_as_written(value, bound, sign):
    compare = {">=": "ge", ">": "gt", "<": "lt", "<=": "le", "==": "eq", "!=": "ne"}[
        sign
    ]
    outcome = criterion.evaluate(
        f"`gain {sign} {bound / 100}`", {"a": {"gain": value / 100}}
    )
    assert outcome.met == getattr(operator, compare)(value, bound)


@pytest.mark.parametrize(
    "text",
    ["__import__('os') > 1", "gain", "1 < 2", "nan >= 0", "twice > 0", "flag > 0", ""],
)
def test_a_criterion_that_cannot_be_applied_is_undecided(text):
    with pytest.raises(Undecided):
        criterion.evaluate(
            text,
            {
                "gain": 1,
                "nan": float("nan"),
                "a": {"twice": 1},
                "b": {"twice": 1},
                "flag": True,
            },
        )


@pytest.mark.parametrize(
    ("report", "verdict"),
    [
        ("C1 is supported. C10 is rejected.", True),
        ("C1 is supported, but C2 is not supported.", True),
        ("C1 is not supported; C2 is supported.", False),
        ("**C1** is partially supported", False),
        ("C1 is falsified", False),
        (
            "## C1: depth helps\n\nVerdict: supported\n\n## C2\n\nVerdict: rejected",
            True,
        ),
        (
            "| Claim | Verdict |\n|---|---|\n| C1 | not-supported |\n| C2 | supported |",
            False,
        ),
        ("C1 would be supported if it held.", None),
        ("C1 is not rejected.", None),
        ("C1 is supported.\n\nC1 is falsified.", None),
        ("C10 is supported.", None),
    ],
)
def test_verdicts_in_prose(report, verdict):
    assert prose.stated_verdict(prose.sentences_about(report, "C1"), "C1") is verdict


@pytest.mark.parametrize(
    ("code", "normalization", "dead"),
    [
        ("out = [s / max(scores) for s in scores]", "fail", "pass"),
        ("top = np.max(preds)\npreds /= top", "fail", "pass"),
        ("acc = scores / (scores.mean() + 1e-9)", "fail", "pass"),
        ("x = pixels / pixels.max()\nacc = hits / max(1, len(scores))", "pass", "pass"),
        ("def accuracy(): pass", "pass", "warn"),
        ("def accuracy(): pass\nprint(accuracy())", "pass", "pass"),
    ],
)
def test_code_checks(code, normalization, dead):
    trees = code_checks.parse_sources({"a.py": code})
    assert (
        code_checks.score_normalization(trees).status,
        code_checks.dead_code(trees).status,
    ) == (normalization, dead)


@pytest.mark.parametrize(
    ("gain", "alphas", "change", "status"),
    [
        (1, [0, 1], {}, "pass"),
        (0, [0, 1], {}, "fail"),
        (0, [0, 1, 3, 10, 30], {}, "pass"),
        (0, [0, 1, 3, 10, 29], {}, "fail"),
        (0, [0.5, 1, 3, 10, 30], {}, "fail"),
        (1, [0, 1], {"unit": None}, "warn"),
        (1, [0, 1], {"random_control": None}, "warn"),
        (1, [0, 1], {"locked_alpha": 7}, "fail"),
        (
            1,
            [0, 1],
            {
                "points": [
                    {"alpha": 0, "capability": 1},
                    {"alpha": 1, "capability": 0.2},
                ]
            },
            "fail",
        ),
    ],
)
def test_the_steering_rule(gain, alphas, change, status):
    points = [{"alpha": alpha, "effect": 0.1, "capability": 0.9} for alpha in alphas]
    sweep = {
        "unit": "sigma",
        "points": points,
        "locked_alpha": 1,
        "random_control": 0.0,
    } | change
    claim = Brief(id="C1", statement="", criterion="gain > 0.5", steering="sweep")
    assert (
        steering_sweep(
            claim, Sample(name="main", result={"gain": gain, "sweep": sweep})
        ).status
        == status
    )
