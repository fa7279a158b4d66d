"""Whether a work tree is in a state for a cycle to begin."""

from ...base.errors import Refused
from ..gate.candidate import Candidate

# An edit may touch thousands of paths, so messages and rows name only the first.
_PATHS_IN_SHORT_LIST = 5


def short_list(paths: list[str]) -> str:
    """The first few paths, for a message or a ledger row."""
    return ", ".join(paths[:_PATHS_IN_SHORT_LIST])


def require_clean(
    candidate: Candidate, cure: str = "commit or stash that first"
) -> None:
    """Refuse a work tree with changes, which would be taken for the proposer's."""
    if candidate.paths:
        paths = short_list(candidate.paths)
        raise Refused(f"the working tree has uncommitted changes ({paths}); {cure}")
    if candidate.pins.changed:
        raise Refused(describe_changed_data(candidate))


def describe_changed_data(candidate: Candidate) -> str:
    paths = short_list(candidate.pins.changed)
    return (
        f"protected files differ from their pins ({paths}); "
        "put them back, or accept them with "
        f"`gatedeck gate {candidate.contract.domain} --repin`"
    )
