from domains import BASELINE, LEDGER, loop_status
from helpers import baseline, ledger_line


def test_a_ledger_verdict_is_checked_against_polarity(space):
    space.write(BASELINE, baseline(lower=True))
    lines = [
        ledger_line(0, loop_id="__seed__"),
        ledger_line(1, before=0.9, after=0.8, verdict="improved"),
        ledger_line(2, before=0.8, after=0.85, verdict="improved"),
    ]
    space.write(LEDGER, "".join(lines))
    loop = loop_status(space)
    assert loop["cycles"] == 2
    assert loop["contradictions"] == 1
    query = "SELECT iteration FROM cycles WHERE contradicted"
    assert space.run("sql", query, "--json").json == [{"iteration": 2}]


def test_a_bad_line_is_named_and_the_rest_loads(space):
    lines = [
        ledger_line(1),
        "{oops\n",
        ledger_line(2, metric_after="0,6"),
        ledger_line(3),
        '{"half',  # still being written, so no problem yet
    ]
    space.write(LEDGER, "".join(lines))
    status = space.run("status", "--json").json
    assert status["loops"][0]["cycles"] == 2
    places = [(problem["path"], problem["line"]) for problem in status["problems"]]
    assert places == [(LEDGER, 2), (LEDGER, 3)]
