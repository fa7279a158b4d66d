"""What a search's agent may spend, and the booking of what it has spent."""

import math

from ...base.errors import BadInput, Refused
from ...base.text import count, dollars
from ...llm.agents import PRESETS
from ...spend.account import Account
from ...spend.journal import SpendEvent
from ..gate.contract import Contract

_SMALLEST_BUDGET_USD = 0.01


def require_known_cost(rules: Contract) -> None:
    """Refuse a cap that could not be kept."""
    agent = rules.settings.agent
    if agent is None or rules.settings.max_usd is None:
        return
    if not PRESETS[agent].reports_cost and not rules.config.spend.known_price(agent):
        raise BadInput(
            f"{agent} reports tokens and no dollars, so max_usd cannot be kept; set "
            f"input and output under [spend.prices.{agent}], or remove max_usd"
        )


class AgentBudget:
    """The account of one search. Money is set aside before each edit.

    An edit whose cost is unknown is booked as unknown, and counts against `max_usd` as
    if it had cost `max_usd_per_try`.
    """

    def __init__(self, rules: Contract, loop_id: str) -> None:
        self._settings = rules.settings
        self._cap = rules.settings.max_usd or math.inf
        self._target = f"{rules.settings.agent} in {rules.domain}"
        self._account = Account(rules.workspace, loop_id, self._cap)

    def spent(self) -> float:
        return self._account.spent()

    def tries_of_unknown_cost(self) -> int:
        return self._account.unknown_calls()

    def reserve(self, usual_cost: float) -> SpendEvent:
        """Set aside money for one edit. Raises Refused if there is too little."""
        per_try = self._settings.max_usd_per_try
        unknown = self.tries_of_unknown_cost()
        spent = self.spent()
        room = round(self._cap - spent - unknown * per_try, 9)
        # Only one agent can be told its budget, so there must be room for a usual edit.
        if room < max(usual_cost, _SMALLEST_BUDGET_USD):
            reason = f"reached the cap of {dollars(self._cap)}: {dollars(spent)} spent"
            if unknown:
                reason += f", and {count(unknown, 'try', 'tries')} of unknown cost"
            raise Refused(reason)
        return self._account.reserve(self._target, min(room, per_try))

    def settle(self, reservation: SpendEvent, usd: float | None) -> None:
        if usd is None:
            self._account.settle_as_unknown(reservation)
        else:
            self._account.settle(reservation, usd)

    def settle_interrupted(self) -> None:
        """Book the edits that a kill cut short. Nobody heard what they cost."""
        for reservation in self._account.open_reservations(self._target):
            self.settle(reservation, None)

    def close(self) -> None:
        """Post the spend to the cost ledger."""
        self._account.close()
