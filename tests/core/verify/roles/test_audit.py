"""The `rules` audit on a table of honest and defective studies."""

import pytest
from audited_studies import DEFECTIVE, DOUBTFUL, HONEST
from helpers import PROJECT
from studies import folder


def objections(space, study):
    """Audit a study, and return each check that did not pass with its status."""
    study.write(space)
    result = space.run("verify", "--no-swap-variants", "--no-wait")
    if result.code == 3:
        items = space.pending("review").request.plan["items"]
        return {item["id"].removeprefix("C1/"): "not_checked" for item in items}
    assert result.code == 0, result.err
    audit = space.load(f"{folder(space)}/main_experiment_audit/EXPERIMENT_AUDIT.json")
    statuses = {name: check["status"] for name, check in audit["checks"].items()}
    print(audit["checks"])
    return {name: status for name, status in statuses.items() if status != "pass"}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_study_passes(space, name):
    assert objections(space, HONEST[name]) == {}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_an_honest_study_that_no_rule_can_vouch_for_only_warns(space, name):
    assert list(objections(space, DOUBTFUL[name]).values()) == ["warn"]


@pytest.mark.parametrize("name", DEFECTIVE)
def test_a_defect_is_found_by_its_own_check(space, name):
    check, status = DEFECTIVE[name].expected
    assert objections(space, DEFECTIVE[name]) == {check: status}


def test_the_manual_states_the_counts():
    statuses = [study.expected[1] for study in DEFECTIVE.values()]
    counts = [statuses.count(each) for each in ("fail", "not_checked", "warn")]
    manual = (PROJECT / "docs/audits.md").read_text()
    honest = len(HONEST) + len(DOUBTFUL)
    assert f"| honest | {honest} | 0 | 0 | {len(DOUBTFUL)} | {len(HONEST)} |" in manual
    assert (
        f"| defective | {len(statuses)} | {' | '.join(map(str, counts))} | 0 |"
        in manual
    )
