import pytest
from gatedeck.core.verify.evidence.plan import parse_plan


@pytest.mark.parametrize(
    "plan",
    [
        "## Claim Map\n\n| Claim | Milestones |\n|-|-|\n| C1: it works | M1 |",
        "| Claim | Statement | Verified by |\n|-|-|-|\n| C1 | it works | M1 |",
        "## Claims\n\n- **C1**: it works",
        "## Milestone M1: C1 — it works",
    ],
)
def test_plans(plan):
    assert parse_plan(plan)["c1"].statement == "it works"
