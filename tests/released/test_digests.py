"""Digests that a release has stored, which must come out the same in every later one.

If one moved, a dismissed item would come back, or an approved plan would be asked anew.
"""

import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest
from helpers import PROJECT, baseline, foreign_claim, ledger_line

RELEASED = json.loads((Path(__file__).parent / "digests.json").read_text())


def stored(space):
    shutil.copytree(PROJECT / "tests/stored/format-1", space.root, dirs_exist_ok=True)


def regressed_in_a_snapshot(space):
    space.write("state/quality/d/baseline.json", baseline())
    snapshot = {"score": 0.5, "timestamp": "2026-06-01T08:09:10.25+02:00"}
    space.write("state/quality/d/2026-06-01.json", snapshot)


def stale_in_a_ledger(space):
    space.write("state/quality/loops/d.iterations.jsonl", ledger_line(1))


def regressed_at_an_unknown_time(space):
    space.write("state/quality/d/baseline.json", baseline())
    space.write("state/quality/loops/d.iterations.jsonl", ledger_line(1, ts=None))


def contradicted(space):
    space.write("state/quality/loops/d.iterations.jsonl", ledger_line(1, after=0.4))


def halted_everywhere(space):
    space.write("state/quality/d/baseline.json", baseline())
    space.write("state/.loop-halted", "REASON: the disk is full")


def stopped_itself(space):
    space.write("state/quality/d/baseline.json", baseline())
    space.write("state/quality/d/loop-history.jsonl", {"exit_status": "oscillating"})


def signalled(space):
    space.write("state/algedonic/inbox.jsonl", {"id": "s1", "severity": "warn"})


def halted_after_stage_1(space):
    foreign_claim(space)


def halted_after_stage_2(space):
    foreign_claim(space, variants=[None], audit=None)


def ended_a_round(space):
    foreign_claim(space)
    ending = {"detail": 'It\'s "open"', "next_round_options": ["more seeds"]}
    ledger = {"pipeline_status": "ended-needs-decision", "round_end": ending}
    space.write("claims_ledger.json", ledger)


def misreported(space):
    foreign_claim(space, variants=[{"claim_supported": "pass"}])
    space.write("verify/VERIFY_REPORT.md", "| Claim | State |\n|-|-|\n| C1 | FAIL |\n")


def failed_verification(space):
    stored(space)
    space.write("verify/RUN.json", space.load("verify/RUN.json") | {"status": "failed"})


def changed_predictions(space):
    stored(space)
    space.append("evals/predictions/own.csv", "\n")


def edited_golden(space):
    stored(space)
    space.write("golden.json", space.read("golden.json").replace("0.5", "0.7"))


def deleted_golden(space):
    stored(space)
    (space.root / "golden.json").unlink()


def overspent(space):
    space.write("evals/cost_ledger.csv", "target,actual_cost_usd\njudge,100000\n")


DISMISSALS = {
    "regressed in a snapshot": (regressed_in_a_snapshot, "regressed:d"),
    "stale in a ledger": (stale_in_a_ledger, "stale:d"),
    "regressed at an unknown time": (regressed_at_an_unknown_time, "regressed:d"),
    "contradicted": (contradicted, "disagrees:d"),
    "halted everywhere": (halted_everywhere, "halt:workspace"),
    "stopped itself": (stopped_itself, "halted:d"),
    "signalled": (signalled, "signal:s1"),
    "halted after stage 1": (halted_after_stage_1, "verify:halt"),
    "halted after stage 2": (halted_after_stage_2, "verify:halt"),
    "ended a round": (ended_a_round, "verify:halt"),
    "misreported": (misreported, "claim-disagrees:C1"),
    "failed verification": (failed_verification, "verify:run"),
    "changed predictions": (changed_predictions, "evaluation"),
    "diverged": (edited_golden, "golden:t"),
    "edited golden": (edited_golden, "golden-edit:t"),
    "deleted golden": (deleted_golden, "golden-edit:t"),
    "overspent": (overspent, "spend"),
}


def needing_attention(space):
    return [item["id"] for item in space.run("status", "--json").json["attention"]]


@pytest.mark.parametrize("case", DISMISSALS)
def test_a_released_dismissal_still_holds(space, case):
    arrange, item_id = DISMISSALS[case]
    arrange(space)
    assert item_id in needing_attention(space)

    # The text is pinned, and not its digest, because one of them holds a whole path.
    evidence = RELEASED["dismissals"][case].replace("{root}", str(space.root))
    digest = hashlib.sha256(json.dumps(evidence).encode()).hexdigest()
    space.write("state/dismissed.jsonl", {"id": item_id, "evidence": digest})
    assert item_id not in needing_attention(space)


def digest_of(space, checkpoint_id):
    return space.load(f"state/checkpoints/{checkpoint_id}/request.json")["digest"]


def test_a_question_a_paid_run_and_a_golden_update_keep_their_digests(space):
    stored(space)
    space.append("rows.csv", "a new row,0\n")
    space.write("record.json", space.read("record.json").replace("0.5", "0.7"))
    ask = ["ask", "Go?", "--plan", "main.json", "--bind", "src", "--timeout", "0"]
    score = ["eval", "score", "rows.csv", "--no-wait"]
    update = ["golden", "update", "--reason", "why", "--no-wait"]
    asked = {
        "question": space.run(*ask, "--json").json["id"],
        "spend": space.run(*score, "--json").json["checkpoint"],
        "golden-update": space.run(*update, "--json").json["checkpoint"],
    }
    digests = {kind: digest_of(space, asked[kind]) for kind in asked}
    assert digests == RELEASED["checkpoints"]


def test_every_question_of_a_verification_keeps_its_digest(space, monkeypatch):
    """The operator plays all eight roles, so each question and schema is in a plan."""
    # The deploy plan binds variant.json, which holds a user's name and a random nonce.
    monkeypatch.setenv("LOGNAME", "operator")
    random_bytes = os.urandom
    monkeypatch.setattr(os, "urandom", lambda n: b"abc" if n == 3 else random_bytes(n))
    stored(space)
    shutil.rmtree(space.root / "verify")
    shutil.rmtree(space.root / "state")
    (space.root / "refine-logs/main-experiment-verdicts.json").unlink()
    space.append(
        "refine-logs/EXPERIMENT_PLAN.md", "| C2 | It lasts | M1 | gain > 0 |\n"
    )
    space.append("refine-logs/EXPERIMENT_RESULTS.md", "\nC2 is supported.\n")
    config = space.read("gatedeck.toml")
    space.write(
        "gatedeck.toml", config.replace("[verify]", '[verify]\nbackend = "operator"')
    )

    digests = []
    verify = ["verify", "--resume", "--no-wait", "--json", "--no-sanity-first"]
    while (result := space.run(*verify, "--stop-after-stage", "1,2")).code == 3:
        checkpoint_id = result.json["checkpoint"]
        title = space.run("inbox", checkpoint_id, "--json").json["title"]
        digests.append([title, digest_of(space, checkpoint_id)])
        assert space.run("approve", checkpoint_id).code == 0

    assert result.code == 0, result.err
    # The release did not ask the last one, though the variant repeats the main result.
    *released, (last_title, _digest) = digests
    assert released == RELEASED["verification"]
    assert last_title == "Confirm what the variant audits could not check"
    answers = {path.stem for path in space.root.glob("verify/.answers/*.json")}
    assert answers > set(RELEASED["remembered answers"])


def test_a_dismissed_disagreement_stays_dismissed_as_unconfirmed(space):
    foreign_claim(space, variants=[None])
    space.write("verify/C1_first/ROBUSTNESS.md", "State: PASS")
    assert needing_attention(space) == ["claim-unconfirmed:C1"]
    evidence = (
        "reported PASS, but the evidence gives PENDING"
        "Phase 8: not judged: model-swap-0 → PENDING."
    )
    digest = hashlib.sha256(json.dumps(evidence).encode()).hexdigest()
    space.write(
        "state/dismissed.jsonl", {"id": "claim-disagrees:C1", "evidence": digest}
    )
    assert needing_attention(space) == []
