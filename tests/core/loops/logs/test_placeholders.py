import pytest
from domains import log_status

# Each log, with its number of measurements and its best value.
LOGS = {
    "a failed try with a number": ("loss status\n0.5 keep\n0.7 fail", 2, 0.5),
    "a crash with a number": ("loss status\n0.5 keep\n0.4 crash", 2, 0.5),
    "a wrong answer, beside reverts": (
        "gflops check\n20 PASS\n90 FAIL\n33 PASS\n31 REVERT",
        3,
        33,
    ),
    "0 on a discard": ("loss status\n0.5 keep\n0.0 discard", 1, 0.5),
    "a huge number": ("reward status\n41 keep\n-1e18 discard", 1, 41),
    "999": ("loss status\n1.5 keep\n999 crash", 1, 1.5),
    "-999 on the baseline": ("reward status\n-999 keep\n-3.5 keep", 1, -3.5),
    "-1 among positives": ("loss status\n1.5 keep\n-1 crash", 1, 1.5),
    "a leap to 100": ("accuracy status\n4 keep\n100 keep", 2, 100),
    "0 between kept values": ("loss status\n1.9 keep\n0.0 keep\n1.6 keep", 2, 1.6),
    "a count that reaches 0": ("errors status\n4 keep\n0 keep\n0 discard", 3, 0),
    "a start from 0": ("accuracy status\n0 keep\n0.5 keep", 2, 0.5),
    "0 without verdicts": ("commit loss\na 1.5\nb 0.0", 1, 1.5),
}


@pytest.mark.parametrize(("text", "measurements", "best"), LOGS.values(), ids=LOGS)
def test_what_counts_as_measured(space, text, measurements, best):
    loop = log_status(space, text)
    assert loop["measurements"] == measurements
    assert loop["best"] == best


def test_a_kept_zero_that_is_left_out_is_named(space):
    loop = log_status(space, "loss status\n1.9 keep\n0.0 keep\n1.6 keep")
    assert "line 3" in loop["notes"][0]
