"""Listing and acknowledging the signals that loops and pollers raise."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..base import clock
from ..base.files.source import Source
from ..base.values import Object
from ..loops import actions, signals
from ..loops.signals import Signal
from ..workspace.actor import Actor
from ..workspace.roots import Workspace


@dataclass(frozen=True)
class Repeats:
    """Signals that say the same thing, the oldest first. All are in `state`."""

    state: str
    signals: Sequence[Signal]

    @property
    def latest(self) -> Signal:
        return self.signals[-1]


@dataclass(frozen=True)
class Unacknowledged:
    """The open signals and then the expired ones, the most severe first in each."""

    groups: Sequence[Repeats]

    def as_json(self) -> list[Object]:
        return [
            {**signal.row, "state": group.state}
            for group in self.groups
            for signal in group.signals
        ]


def unacknowledged(workspace: Workspace) -> Unacknowledged:
    inbox = signals.read_signals(workspace, Source(workspace.root))
    groups = [
        Repeats(state, group)
        for state in ("open", "expired")
        for group in signals.group_repeats(inbox, state)
    ]
    return Unacknowledged(groups)


def acknowledge(
    workspace: Workspace,
    actor: Actor,
    signal_ids: Sequence[str],
    resolution: str,
    *,
    expired: bool = False,
    everything: bool = False,
) -> int:
    """Acknowledge the named signals, and also the `expired` ones or `everything`.

    Returns how many had not been acknowledged before.
    """
    chosen = list(signal_ids)
    if expired or everything:
        states = ("open", "expired") if everything else ("expired",)
        now = clock.now()
        inbox = signals.read_signals(workspace, Source(workspace.root))
        chosen += [signal.id for signal in inbox if signal.state(now) in states]
    return actions.acknowledge(workspace, actor, chosen, resolution)
