"""Noticing that another tool has stalled, and resuming it."""

import json
import os

import pytest
from helpers import REAL, Space, foreign_claim, needs_real, wait_for

OPTIONS = ("Grow the budget", 'Accept it, and say "resume: false"')


def end_the_round(space, resume_command=None):
    """Leave a round-end decision that offers OPTIONS."""
    foreign_claim(space, variants=[None], audit=None)
    ledger = {
        "pipeline_status": "ended-needs-decision",
        "round_end": {"next_round_options": OPTIONS},
    }
    space.write("claims_ledger.json", ledger)
    if resume_command:
        config = f"[verify]\nresume_command = {json.dumps(resume_command)}"
        space.write("gatedeck.toml", config)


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


def test_the_options_of_a_decision_in_the_ledger(space):
    end_the_round(space)
    assert space.status().stall.options == OPTIONS


@pytest.mark.parametrize(
    ("decision", "options"),
    [
        ("Options:\n\n1. **Grow** it\n2. Stop", ("Grow it", "Stop")),
        ("Choices:\n\n- Grow\n- Stop", ("Grow", "Stop")),
        ("Pick one.\n\n(a) Grow\n\n(b) Stop", ("Grow", "Stop")),
        ("1. It ran out\n\nOptions:\n\n1) Grow\n2) Stop", ("Grow", "Stop")),
        ("Options:\n\n1. Grow\n   - to 18 hours\n2. Stop", ("Grow", "Stop")),
        ("What happened:\n\n- It ran out\n- It stopped", ()),
    ],
)
def test_the_options_of_a_decision_in_the_report(space, decision, options):
    foreign_claim(space, variants=[None], audit=None)
    space.write("verify/VERIFY_REPORT.md", f"## Round-End Decision\n\n{decision}\n")
    assert space.status().stall.options == options


@needs_real
def test_the_options_of_a_real_decision():
    stall = Space(REAL / "verify/multi-agent-budget-blocked").status().stall
    first_words = [option.split()[0] for option in stall.options]
    assert first_words == ["Expand", "Accept", "Switch", "Subsample"]


@pytest.mark.parametrize("number", [1, 2])
def test_the_chosen_option_ends_the_prompt_as_one_quoted_setting(space, number):
    end_the_round(space)
    prompt = space.run("resume", "--option", number).out
    _, _, decision = prompt.partition("resume: true, decision: ")
    assert json.loads(decision) == OPTIONS[number - 1]


def test_the_chosen_option_reaches_the_configured_command(space):
    end_the_round(space, ["sh", "-c", 'echo "$0" > part; mv part given', "{settings}"])
    assert space.run("resume", "--force", "--option", 1).code == 0
    wait_for(lambda: space.exists("given"))
    assert space.read("given").endswith('decision: "Grow the budget"\n')


@pytest.mark.parametrize("number", [0, -1, 3])
def test_an_option_that_is_not_offered_starts_nothing(space, number):
    end_the_round(space, ["echo", "{prompt}"])
    result = space.run("resume", "--force", "--option", number)
    assert result.code == 2
    assert "a number from 1 to 2" in result.err
    assert not space.status().runs


def test_an_option_needs_a_decision_that_offers_some(space):
    foreign_claim(space, variants=[None], audit=None)
    result = space.run("resume", "--option", 1)
    assert result.code == 2
    assert "leave out --option" in result.err


@pytest.mark.parametrize("more", [[], ["--command", "echo again"]])
def test_a_command_that_would_drop_the_option_is_refused(space, more):
    end_the_round(space, ["echo", "{claim}"])
    result = space.run("resume", "--force", "--option", 1, *more)
    assert result.code == 2
    assert "would drop the chosen option" in result.err
