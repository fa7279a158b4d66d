"""Other people's files, read in place, against their known answers."""

import json
import shutil

import pytest
from helpers import REAL, Space, needs_real
from terminal import console

pytestmark = needs_real
LOOPS = REAL / "loops/guitar-alchemist"
TREES = [
    "emotion-circuit-false-fail",
    "belief-simple",
    "dna-round-1",
    "emotion-prompts-odd-ids",
    "interplm",
    "multi-lingual-reasoning",
    "thinking-reasoning-steering",
    "multi-agent-budget-blocked",
    "semanticlens-boolean-verdict",
]


def test_loops_and_nothing_is_written():
    space = Space(LOOPS)
    before = space.contents()
    result = space.run("status", "--json", "--check")
    loops = {loop["domain"]: loop for loop in result.json["loops"]}
    facts = {
        name: (loop["snapshots"], loop["measurements"], loop["last_measured"])
        for name, loop in loops.items()
    }
    assert facts["embeddings"] == (
        85,
        3,
        {"date": "2026-06-25", "value": 0.8310833333333333},
    )
    assert facts["chatbot-qa"] == (34, 3, {"date": "2026-07-19", "value": 0.9808})
    assert facts["chatbot-qa-sessions"] == (1, 1, {"date": "2026-06-16", "value": 0.75})
    assert facts["maintain-gate"] == (26, 0, None)
    assert facts["readme-drift"] == (14, 0, None)
    assert loops["embeddings"]["regressed"]
    assert loops["embeddings"]["stale"]
    assert loops["embeddings"]["gaps"] == {"carried forward": 29, "degraded": 53}
    signals = {"unacknowledged": 149, "critical": 6, "fail": 52, "warn": 90, "info": 1}
    assert signals.items() <= result.json["signals"].items()
    assert result.code == 1
    assert result.json["problems"] == []
    assert space.contents() == before


def test_a_configured_metric(space):
    shutil.copytree(
        LOOPS / "state/quality/readme-drift", space.root / "state/quality/readme-drift"
    )
    space.write(
        "gatedeck.toml",
        '[loops.readme-drift]\nmetric = ["summary.stale", "summary.very_stale"]',
    )
    assert space.run("status", "--json").json["loops"][0]["last_measured"] == {
        "date": "2026-08-17",
        "value": 6,
    }


@pytest.mark.parametrize("name", TREES)
def test_verify_trees(name):
    keys = ("reported", "robustness", "main_integrity")
    expected = json.loads((REAL / "verify" / name / "expected.json").read_text())[
        "claims"
    ]
    status = Space(REAL / "verify" / name).run("status", "--json").json
    assert {
        c["id"].lower(): [c["state"], *map(c.get, keys)] for c in status["claims"]
    } == {
        claim_id.lower(): [c["computed"], *map(c.get, keys)]
        for claim_id, c in expected.items()
    }
    assert status["problems"] == []
    assert bool(status["verify_halt"]) == (name == "multi-agent-budget-blocked")


@pytest.mark.parametrize(
    ("tree", "name", "value", "main"),
    [
        ("dna-round-1", "per_dose.0.0.helix_mkdssp_mean", 0.4692816814125915, None),
        ("emotion-circuit-false-fail", "variant_macro_accuracy.B", 0.969, None),
        ("interplm", "variant_metrics.sae_covered", 14, 15),
        (
            "thinking-reasoning-steering",
            "results_summary.steering_alpha_pos2.coherence_rate",
            0,
            None,
        ),
    ],
)
def test_the_numbers_that_matter_are_near_the_top(tree, name, value, main):
    rows = Space(REAL / "verify" / tree).run("claims", "--metrics", "--json").json
    top = {row["name"]: (row["value"], row["main"]) for row in rows[:15]}
    assert top[name] == (value, main)


def labelled_cases(folder):
    return sorted(
        path.parent for path in REAL.parent.glob(f"cases/{folder}/*/expected.json")
    )


@pytest.mark.parametrize("case", labelled_cases("logs"), ids=lambda case: case.name)
def test_labelled_logs(case):
    expected = json.loads((case / "expected.json").read_text())
    (loop,) = Space(case).run("status", "--json").json["loops"]
    keys = (expected.keys() & loop.keys()) - {"file"}
    assert {key: loop[key] for key in keys} == {key: expected[key] for key in keys}


@pytest.mark.parametrize("case", labelled_cases("trees"), ids=lambda case: case.name)
def test_labelled_trees(case):
    expected = json.loads((case / "expected.json").read_text())["claims"]["C1"]
    status = Space(case).run("status", "--json").json
    (claim,) = status["claims"]
    assert claim["state"] == expected["computed"]
    assert claim["reported"] == expected["reported"]
    assert claim["robustness"] == expected["robustness"]
    assert status["verify_halt"] is None


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("lower-with-crashes", [6, 4, "lower-is-better", 1.264608]),
        ("higher", [5, 5, "higher-is-better", 0.792136]),
        ("header-only", [0, 0, "higher-is-better", None]),
    ],
)
def test_results_tsv(space, name, expected):
    space.write("results.tsv", (REAL / f"results-tsv/{name}.tsv").read_bytes())
    status = space.run("status", "--json").json
    assert [
        status["loops"][0][key]
        for key in ("cycles", "measurements", "polarity", "best")
    ] == expected
    assert status["problems"] == []


@pytest.mark.parametrize(
    ("run", "window", "expected"),
    [
        ("improving", 5, "continue"),
        ("oscillating", 5, "halt-oscillating"),
        ("misfiring", 5, "halt-misfire"),
        ("plateaued", 5, "continue"),
        ("plateaued", 3, "stop-plateau"),
    ],
)
def test_the_fixture_ledger(space, run, window, expected):
    space.write(
        "state/quality/loops/t.iterations.jsonl",
        (REAL / "loops/loop-iterations.sample.jsonl").read_bytes(),
    )
    assert (
        space.run(
            "loop", "decide", "t", "--loop-id", f"test-{run}", "--window", window
        ).out.strip()
        == expected
    )


@pytest.mark.parametrize(
    ("root", "phrase"),
    [
        (LOOPS, "REGRESSED  embeddings: 0.8311 against baseline 0.7522, stale"),
        (REAL / "verify" / TREES[0], "C3: reported FAIL, but the evidence gives PASS"),
    ],
)
async def test_the_first_screen_shows_what_is_wrong(root, phrase):
    async with console(root) as terminal:
        await terminal.sees(phrase)
