"""The list of screens, and the bar that shows it."""

from dataclasses import dataclass

from rich.text import Text

from ..core.base.text import one_line
from ..core.workspace.actor import Actor
from ..store.index import Index
from .text import plain


@dataclass(frozen=True)
class Tab:
    title: str
    short: str
    screen: str


TABS = {
    "overview": Tab("Overview", "Home", "overview:OverviewScreen"),
    "inbox": Tab("Inbox", "Inbox", "inbox.listing:InboxScreen"),
    "loops": Tab("Loops", "Loops", "loops.domains:LoopsScreen"),
    "claims": Tab("Claims", "Claims", "claims.listing:ClaimsScreen"),
    "evaluation": Tab("Evaluation", "Eval", "evaluation.listing:EvaluationScreen"),
    "numeric": Tab("Numeric", "Num", "numeric.harnesses:NumericScreen"),
    "runs": Tab("Runs", "Runs", "runs:RunsScreen"),
    "sql": Tab("SQL", "SQL", "sql:SqlScreen"),
}


def top_bar(index: Index, actor: Actor, current: str, width: int) -> Text:
    waiting = len(index.status.attention) if index.status else 0
    notices = [
        (
            f" NOT UPDATING: {index.failure} " if index.failure else "",
            "bold reverse red",
        ),
        (
            f"loading {index.progress:.0%} " if index.progress is not None else "",
            "yellow",
        ),
        (
            "sample data " if index.status and index.status.config.sample_data else "",
            "dim",
        ),
        ("read-only " if actor.read_only else "", "yellow"),
        (f" {waiting} need{'s' * (waiting == 1)} you ", "bold reverse yellow")
        if waiting
        else ("all clear " if index.status else "reading… ", "green"),
    ]
    right = Text.assemble(*notices)
    for style in ("title", "short", "digit"):
        left = Text()
        for digit, (name, tab) in enumerate(TABS.items(), 1):
            label = (
                tab.title
                if style == "title"
                else tab.short
                if style == "short" or name == current
                else ""
            )
            text = f" {digit} {label} " if style == "title" else f" {digit}{label}"
            left.append(
                text if name != current else f"[{text.strip()}]".rjust(len(text) + 1),
                "bold" if name == current else "dim",
            )
        if left.cell_len + right.cell_len < width:
            break
    place = plain(f"{one_line(index.workspace.root.name, 40)}  ", "bold")
    right = (
        place + right
        if left.cell_len + right.cell_len + place.cell_len < width
        else right
    )
    return Text.assemble(
        left, " " * max(1, width - left.cell_len - right.cell_len), right, no_wrap=True
    )
