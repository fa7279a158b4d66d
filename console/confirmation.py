"""Printing a confirmation, for `confirm` and for the end of a search."""

from ..core.base.text import count, short_id
from ..core.loops.confirm.models import CommitGain, GainConfirmation
from ..core.loops.confirm.summary import bounds_text, findings, gain_text, interval_text
from .output import show, show_table


def _commit_row(commit: CommitGain) -> tuple[str, ...]:
    return (
        short_id(commit.commit),
        gain_text(commit.claimed_gain),
        gain_text(commit.gain),
        bounds_text(commit),
        "yes" if commit.carries else "",
        commit.description,
    )


def show_confirmation(confirmation: GainConfirmation) -> None:
    first = short_id(confirmation.from_commit)
    last = short_id(confirmation.to_commit)
    commits = f"{first} → {last}"
    seeds = count(len(confirmation.seeds), "fresh seed")
    show(f"{confirmation.verdict}: {confirmation.metric}, {commits}, on {seeds}")
    rows = [("measured again", interval_text(confirmation))]
    if confirmation.claimed_gain is not None:
        rows.insert(0, ("claimed gain", gain_text(confirmation.claimed_gain)))
    if confirmation.holdout:
        rows.append(("on the hold-out", interval_text(confirmation.holdout)))
    show_table((), rows, indent="  ")
    if confirmation.commits:
        header = ("Commit", "Claimed", "Again", "95% interval", "Carries", "Edit")
        show("")
        show_table(header, map(_commit_row, confirmation.commits), indent="  ")
        show("")
    for line in findings(confirmation):
        show(line)
