"""Noticing that another tool has stalled, and resuming it."""

import os

import pytest
from helpers import foreign_claim, wait_for


def test_stalls_in_another_tools_tree(space):
    foreign_claim(space)
    assert space.status().stall.kind == "stage-1"

    foreign_claim(space, variants=[None], audit=None)
    assert space.status().stall.kind == "stage-2"

    ledger = {
        "pipeline_status": "ended-needs-decision",
        "round_end": {"next_round_options": ["grow"]},
    }
    space.write("claims_ledger.json", ledger)
    assert "grow" in space.status().attention[0].detail


def test_resume_fills_in_the_configured_command(space):
    foreign_claim(space, variants=[None], audit=None)
    prompt = space.run("resume").out.strip()
    assert prompt == "/auto-verify C1 — stop-after-stage: none, resume: true"

    config = '[verify]\nresume_command = ["touch", "resumed-{claim}"]'
    space.write("gatedeck.toml", config)
    assert "may still be working" in space.run("resume").err
    assert space.run("resume", "--force").code == 0
    wait_for(lambda: space.exists("resumed-C1"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("verify/C1_first/variant_audit/EXPERIMENT_AUDIT.json", {"verdict": "pass"}),
        ("verify/C1_first/ROBUSTNESS.md", "It held."),
        ("verify/VERIFY_REPORT.md", "It held."),
        ("claims_ledger.json", {"pipeline_status": "completed"}),
    ],
)
def test_a_file_of_a_later_phase_rules_a_halt_out(space, name, content):
    foreign_claim(space, variants=[None], audit=None)
    space.write(name, content)
    assert space.status().stall is None


def test_a_report_from_before_the_swap_test_does_not(space):
    foreign_claim(space, variants=[None], audit=None)
    space.write("verify/C1_first/ROBUSTNESS.md", "State: INTEGRITY_ONLY")
    assert space.status().stall.kind == "stage-2"


def test_audits_that_are_newer_than_the_report_are_no_halt(space):
    os.utime(space.write("verify/VERIFY_REPORT.md", "Done."), (0, 0))
    foreign_claim(space)
    assert space.status().stall is None
