"""Recording and deciding for a loop that another tool drives."""

from gate_helpers import BASELINE, LEDGER
from helpers import baseline


def test_record_and_decide_serve_another_tools_loop(space):
    space.write(BASELINE, baseline(lower=True))
    for before, after, flag in (
        (0.9, 0.8, "--kept"),
        (0.8, 0.801, "--kept"),
        (0.8, 0.9, "--rejected"),
        (0.8, 0.7, "--rejected"),
    ):
        space.run("loop", "record", "d", "--before", before, "--after", after, flag)
    assert space.run("loop", "decide", "d").out == "continue\n"

    space.run("loop", "record", "d", "--status", "couldnt_run", "--after", 0.1)
    verdicts = [row["verdict"] for row in space.rows(LEDGER)]
    assert verdicts == ["improved", "plateau", "regressed", "error", "couldnt_run"]
    # Asking twice raises one signal.
    for _ in range(2):
        decided = space.run("loop", "decide", "d", "--json")
        assert decided.json["decision"] == "halt-misfire"
    assert len(space.rows("state/algedonic/inbox.jsonl")) == 1
