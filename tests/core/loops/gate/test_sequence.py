"""The order of the checks, and the check that runs another domain's gate."""

import pytest
from gate_helpers import configure_and_edit, gate
from helpers import baseline


@pytest.mark.parametrize(
    ("flags", "build_status"), [([], "not reached"), (["--all"], "failed")]
)
def test_the_first_failure_is_the_reason_and_all_runs_the_rest(
    repo, flags, build_status
):
    configure_and_edit(repo, 'build = [["false"]]')
    verdict = gate(repo, *flags, after=0.5)
    assert verdict["reason"] == "metric_regression"
    build = verdict["checks"][5]
    assert build["name"] == "build"
    assert build["status"] == build_status


@pytest.mark.parametrize(
    ("value", "reason"),
    [(0.9, None), (0.5, "cross_domain_regression"), (None, "cross_domain_regression")],
)
def test_a_second_domain(repo, value, reason):
    repo.write("state/quality/other/baseline.json", baseline())
    repo.write("measured.json", {"metric_value": value})
    configure_and_edit(
        repo,
        'cross = [{domain = "other", paths = ["src/model.py"]}]',
        "[loops.other]",
        'oracle = ["cp", "measured.json", "{last}"]',
    )
    assert gate(repo)["reason"] == reason
