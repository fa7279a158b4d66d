"""The threshold on one edit's loss, and the limit on all losses together."""

import pytest
from gate_helpers import BASELINE, configure_and_edit, gate, snapshot_path
from helpers import baseline


@pytest.mark.parametrize(
    ("lower", "before", "threshold", "after", "reason"),
    [
        (True, 0.7522, 0.01, 0.7622, None),
        (True, 0.7522, 0.01, 0.76220001, "metric_regression"),
        (True, 0.7522, 0.01, 0.3, None),
        (False, 0.96, 0.02, 0.94, None),
        (False, 0.96, 0.02, 0.93999999, "metric_regression"),
    ],
)
def test_the_boundary(repo, lower, before, threshold, after, reason):
    repo.write(BASELINE, baseline(before, threshold, lower=lower))
    repo.commit()
    verdict = gate(repo, after=after)
    assert verdict["reason"] == reason
    if reason is None:
        assert "no more is configured" in verdict["diagnostic"]


def test_a_threshold_from_noise_needs_enough_measurements(repo):
    configure_and_edit(repo, "noise = {sigmas = 2, min_measurements = 4}")
    for day, value in enumerate([0.940, 0.941, 0.939, 0.940, 0.93]):
        assert gate(repo, after=0.93)["reason"] is None
        repo.write(snapshot_path(day - 9), {"score": value})
    assert "noise threshold" in gate(repo, after=0.93)["diagnostic"]


def test_small_losses_cannot_add_up(repo):
    configure_and_edit(repo, "cumulative_drift = 0.03")
    assert gate(repo, "--before", 0.92, after=0.91)["reason"] is None
    assert gate(repo, "--before", 0.91, after=0.90)["reason"] == "cumulative_drift"
