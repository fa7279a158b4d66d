import pytest
from runner_helpers import make_loop, run_to_end, set_value

TWO_GAINS = [set_value(0.9), set_value(0.95)]


@pytest.mark.parametrize(
    ("edits", "settings", "exit_status", "cycles"),
    [
        (["true"] * 3, "plateau_window = 2", "plateau", 2),
        (TWO_GAINS, "target = 0.9", "converged", 1),
        (TWO_GAINS, "max_commits = 1", "max-iter", 1),
        (["false"] * 4, "", "misfire", 3),
    ],
)
def test_endings(space, edits, settings, exit_status, cycles):
    make_loop(space, *edits, settings=settings)
    summary = run_to_end(space)
    assert summary["exit_status"] == exit_status
    assert summary["cycles_ran"] == cycles


@pytest.mark.slow
def test_it_halts_itself_and_runs_again_after_halt_and_acknowledge(space):
    make_loop(space, set_value(0.1), set_value(0.2), set_value(0.9))
    assert run_to_end(space)["exit_status"] == "oscillating"
    signals = space.rows("state/algedonic/inbox.jsonl")
    assert [signal["severity"] for signal in signals] == ["warn"]

    space.run("loop", "halt", "d", "--reason", "look")
    assert "look" in space.run("loop", "run", "d").err
    assert space.run("signals", "ack", "--all").code == 0
    assert space.run("loop", "resume", "d").code == 0
    assert run_to_end(space)["cycles_ran"] == 2
