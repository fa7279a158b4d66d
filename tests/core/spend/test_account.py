"""Reserving against a cap, and posting what was spent to the ledger."""

import pytest
from gatedeck.core.base.errors import Refused
from gatedeck.core.spend.account import Account, CapReached
from gatedeck.core.spend.cost_ledger import LEDGER


@pytest.fixture
def account(space):
    return Account(space.workspace, "spend-1", cap=1)


def test_a_reservation_counts_in_full_until_it_is_settled(account):
    reservation = account.reserve("judge", 0.75)
    with pytest.raises(CapReached, match=r"\$0\.75 of the cap of \$1\.00 is spent"):
        account.reserve("judge", 0.75)
    account.settle(reservation, 0.25)
    account.reserve("judge", 0.75)
    assert account.spent() == 1


def test_nothing_is_reserved_once_another_process_has_stopped_it(space, account):
    Account(space.workspace, "spend-1", cap=1).stop()
    with pytest.raises(CapReached, match="spend-1 was stopped"):
        account.reserve("judge", 0.01)


def test_the_hard_limit_counts_rows_that_people_added(space, account):
    space.write(LEDGER, "target,actual_cost_usd\ngpu,199.75\n")
    with pytest.raises(Refused, match="hard limit"):
        account.reserve("judge", 0.5)


def test_spend_is_posted_once_and_in_the_layout_of_the_ledger(space, account):
    header = "notes;target;owner;api_calls;est_cost_usd;actual_cost_usd\n"
    space.write(LEDGER, header)
    account.settle(account.reserve("judge", 0.5), 0.25)
    account.post({"judge": 0.3})
    account.post({"judge": 0.3})
    row = "gatedeck approval spend-1;judge;;1;0.300000;0.250000\n"
    assert space.read(LEDGER) == header + row
    assert space.status().books.total == 0.25


def test_a_ledger_without_notes_is_left_alone_and_the_spend_counts(space, account):
    space.write(LEDGER, "target,actual_cost_usd\n")
    account.settle(account.reserve("judge", 0.5), 0.25)
    account.close()
    assert space.read(LEDGER) == "target,actual_cost_usd\n"
    assert space.status().books.total == 0.25
