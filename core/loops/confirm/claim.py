"""The gain that a loop claims, from a search's history, a ledger or another's log."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...base.values import as_number, as_text, dig
from ...config.loops import Polarity
from ..domain import Domain
from ..models import Cycle
from ..rules import best_of
from .models import GainConfirmation
from .rules import gain_of


@dataclass(frozen=True)
class KeptEdit:
    """An edit that a loop kept. Its commit may be abbreviated, or empty."""

    commit: str
    description: str
    # The metric without it and with it, as the loop measured them.
    before: float
    after: float


@dataclass(frozen=True)
class ClaimedGain:
    """How much better a loop says that it has made the metric, and by which edits."""

    polarity: Polarity
    # A revision. It is empty if the records name none.
    start: str
    start_value: float
    # In order, as far as the best.
    edits: tuple[KeptEdit, ...]
    # Where gatedeck's own loop has put them.
    branch: str = ""
    is_of_search: bool = False

    @property
    def best(self) -> KeptEdit:
        return self.edits[-1]

    @property
    def gain(self) -> float:
        return gain_of(self.start_value, self.best.after, self.polarity)

    def is_tested_by(self, confirmation: GainConfirmation) -> bool:
        """Whether a confirmation is of this very gain, and not of a part or another."""
        best = self.best.commit.lower()
        if not best or not confirmation.to_commit.startswith(best):
            return False
        # Only git knows which commit a parent is, but the values give it away.
        is_as_large = confirmation.claimed_gain == self.gain
        return is_as_large or confirmation.from_commit == self.start


def _edit(cycle: Cycle, before: float, description: str = "") -> KeptEdit:
    assert cycle.metric_after is not None
    description = description or cycle.artifact_edited
    return KeptEdit(cycle.commit_sha.strip(), description, before, cycle.metric_after)


def _of_cycles(
    domain: Domain, cycles: Sequence[Cycle], polarity: Polarity
) -> ClaimedGain | None:
    kept = [each for each in cycles if each.kept and each.metric_after is not None]
    if not kept:
        return None
    first = kept[0]
    start = first.commit_sha.strip()
    start_value = first.metric_before
    if start_value is None:
        # The first row of a log measures the unedited code.
        start_value = kept.pop(0).metric_after
    elif start:
        start += "^"
    assert start_value is not None
    descriptions = domain.descriptions
    edits: list[KeptEdit] = []
    for cycle in kept:
        before = edits[-1].after if edits else start_value
        described = descriptions.get((cycle.loop_id, cycle.iteration), "")
        edits.append(_edit(cycle, before, described))
    return ClaimedGain(polarity, start, start_value, tuple(edits))


def _of_search(domain: Domain, loop_id: str, polarity: Polarity) -> ClaimedGain | None:
    """The claim of the search that a run belongs to. None if it is no search's."""
    rows = [each.row for each in domain.history if each.outcome == "pass"]
    of_run = [row for row in rows if row.get("loop_id") == loop_id]
    base_value = as_number(dig(of_run, "-1.base.value"))
    if base_value is None:
        return None
    edits: list[KeptEdit] = []
    for row in rows:
        before = as_number(row.get("before_metric"))
        after = as_number(row.get("after_metric"))
        is_of_search = row.get("search_id") == of_run[-1].get("search_id")
        if is_of_search and before is not None and after is not None:
            description = as_text(row.get("description"))
            edits.append(
                KeptEdit(as_text(row.get("commit")), description, before, after)
            )
    base = as_text(dig(of_run, "-1.base.commit"))
    return ClaimedGain(polarity, base, base_value, tuple(edits), is_of_search=True)


def _of_ledger(domain: Domain, polarity: Polarity) -> ClaimedGain | None:
    """The claim of the latest run that kept anything."""
    last_kept = domain.ledger.last_kept
    if last_kept is None:
        return None
    loop_id = last_kept.loop_id
    claim = _of_search(domain, loop_id, polarity)
    # Git may have rewound the history. The ledger has the private journal behind it.
    if claim is None or last_kept.commit_sha not in (e.commit for e in claim.edits):
        cycles = [each for each in domain.ledger.recent if each.loop_id == loop_id]
        claim = _of_cycles(domain, cycles or [last_kept], polarity)
    if claim is None:
        return None
    branches = [
        as_text(entry.row.get("branch"))
        for entry in domain.history
        if entry.row.get("loop_id") == loop_id
    ]
    return replace(
        claim,
        branch=branches[-1] if branches else "",
        is_of_search=claim.is_of_search or domain.settings.is_search,
    )


def claimed_gain(domain: Domain) -> ClaimedGain | None:
    """What a domain's loop claims. None if it has kept no edit."""
    polarity = domain.polarity
    if polarity is None:
        return None
    if domain.log and domain.lists_tries:
        claim = _of_cycles(domain, domain.log.tries, polarity)
    else:
        claim = _of_ledger(domain, polarity)
    if claim is None or not claim.edits:
        return None
    values = [edit.after for edit in claim.edits]
    best = best_of(values, polarity)
    # Of equals the last, since a loop that keeps a tie has gone on from there.
    end = max(index for index, value in enumerate(values) if value == best)
    return replace(claim, edits=claim.edits[: end + 1])
