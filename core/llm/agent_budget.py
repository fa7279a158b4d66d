"""What a coding agent may spend, and the booking of what it has spent."""

import math
from dataclasses import dataclass

from ..base.errors import BadInput, Refused
from ..base.text import count, dollars
from ..config.load import Config
from ..config.loops import AgentName
from ..spend.account import Account
from ..spend.journal import SpendEvent
from ..workspace.roots import Workspace
from .agents import PRESETS

_SMALLEST_BUDGET_USD = 0.01


def require_known_cost(
    config: Config, agent: AgentName | None, max_usd: float | None
) -> None:
    """Refuse a cap that could not be kept."""
    if agent is None or max_usd is None:
        return
    if not PRESETS[agent].reports_cost and not config.spend.known_price(agent):
        raise BadInput(
            f"{agent} reports tokens and no dollars, so max_usd cannot be kept; set "
            f"input and output under [spend.prices.{agent}], or remove max_usd"
        )


@dataclass(frozen=True)
class AgentLimits:
    """What an agent may cost, in US dollars."""

    # None for no limit but the workspace's.
    max_usd: float | None
    per_try: float


class AgentBudget:
    """The account of one search or verification. Money is set aside before each try.

    A try whose cost is unknown is booked as unknown, and counts against `max_usd` as
    if it had cost all that was allowed for one.
    """

    def __init__(
        self, workspace: Workspace, work_id: str, target: str, limits: AgentLimits
    ) -> None:
        """`target` names its rows in the cost ledger."""
        self._per_try = limits.per_try
        self._cap = limits.max_usd or math.inf
        self._target = target
        self._account = Account(workspace, work_id, self._cap)

    def spent(self) -> float:
        return self._account.spent()

    def tries_of_unknown_cost(self) -> int:
        return self._account.unknown_calls()

    def reserve(self, usual_cost: float) -> SpendEvent:
        """Set aside money for one try. Raises Refused if there is too little."""
        per_try = self._per_try
        unknown = self.tries_of_unknown_cost()
        spent = self.spent()
        room = round(self._cap - spent - unknown * per_try, 9)
        # Only one agent can be told its budget, so there must be room for a usual try.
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
        """Book the tries that a kill cut short. Nobody heard what they cost."""
        for reservation in self._account.open_reservations():
            self.settle(reservation, None)

    def post(self) -> None:
        """Bring the cost ledger up to date."""
        self._account.post()

    def close(self) -> None:
        """Post the spend to the cost ledger, and end the account."""
        self._account.close()
