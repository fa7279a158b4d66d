"""The budget's meter."""

from gatedeck.core.verify.records import DeployPlan
from gatedeck.screens.inbox.preview import budget_text

VARIANTS = [{"id": "small", "gpu_hours": 1}, {"id": "big", "gpu_hours": 9}, {"id": "x"}]
PLAN = DeployPlan(variants=VARIANTS, gpu_hours_remaining=4)


def test_unknown_hours_are_not_drawn_as_none():
    text = budget_text(PLAN, ["small", "x"]).plain
    assert text == "4 GPU-hours left, but no estimate for 1 variant"


def test_known_hours_are_drawn():
    assert budget_text(PLAN, ["small"]).plain.startswith("████░")


def test_the_known_hours_alone_can_be_over_budget():
    assert "OVER BUDGET" in budget_text(PLAN, ["big", "x"]).plain
