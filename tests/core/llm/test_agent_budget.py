"""A try of unknown cost counts against an agent's cap, whatever the ledger holds."""

import pytest
from gatedeck.core.base.errors import Refused
from gatedeck.core.llm.agent_budget import AgentBudget, AgentLimits
from gatedeck.core.spend.cost_ledger import LEDGER


def budget_for_one_try(space, target="agent"):
    limits = AgentLimits(max_usd=1, per_try=1)
    return AgentBudget(space.workspace, "search-1", target, limits)


def test_it_counts_in_a_ledger_without_notes(space):
    space.write(LEDGER, "target,actual_cost_usd\n")
    budget = budget_for_one_try(space)
    budget.settle(budget.reserve(usual_cost=0), usd=None)
    with pytest.raises(Refused, match="1 try of unknown cost"):
        budget.reserve(usual_cost=0)


def test_it_counts_after_git_has_taken_its_row_away(space):
    budget = budget_for_one_try(space)
    budget.settle(budget.reserve(usual_cost=0), usd=None)
    (space.root / LEDGER).unlink()
    with pytest.raises(Refused, match="1 try of unknown cost"):
        budget_for_one_try(space).reserve(usual_cost=0)


def test_an_interrupted_try_is_booked_to_the_agent_that_made_it(space):
    budget_for_one_try(space, "first").reserve(usual_cost=0)
    resumed = budget_for_one_try(space, "second")
    resumed.settle_interrupted()
    resumed.post()
    books = space.status().books
    assert {entry.target for entry in books.entries} == {"first"}
    assert books.total == 0
