from domains import BASELINE, LEDGER, loop_status
from helpers import baseline, ledger_line


def test_a_rejected_edit_is_no_regression(space):
    space.write(BASELINE, baseline())
    kept = ledger_line(1, before=0.9, after=0.95)
    rejected = ledger_line(2, before=0.95, after=0.1, verdict="regressed")
    space.write(LEDGER, kept + rejected)
    loop = loop_status(space)
    assert loop["regressed"] is False
    assert loop["last_measured"]["value"] == 0.95
