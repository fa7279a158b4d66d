"""Noticing that another tool has stalled, and resuming it."""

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
