"""The list of main screens, and the bar at the top that shows it."""

from dataclasses import dataclass
from typing import Literal, get_args

from rich.text import Text

from ..core.base.text import one_line
from ..core.workspace.actor import Actor
from ..store.index import Index
from .text import plain


@dataclass(frozen=True)
class Tab:
    """A main screen. Its position in `TABS` is the digit that opens it."""

    title: str
    short_title: str
    # "module:Class" within this package. It is imported when first opened.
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

# The ways to label the tabs, from the widest to the narrowest.
_TabLabels = Literal["titles", "short titles", "digits"]


def _tab_list(current: str, labels: _TabLabels) -> Text:
    line = Text()
    for digit, (name, tab) in enumerate(TABS.items(), 1):
        if labels == "titles":
            label = f" {digit} {tab.title} "
        elif labels == "short titles" or name == current:
            label = f" {digit}{tab.short_title}"
        else:
            label = f" {digit}"
        if name == current:
            line.append(f"[{label.strip()}]".rjust(len(label) + 1), "bold")
        else:
            line.append(label, "dim")
    return line


def _widest_tab_list(current: str, room: int) -> Text:
    """The most telling list that is narrower than `room`, or else the narrowest."""
    tabs = Text()
    for labels in get_args(_TabLabels):
        tabs = _tab_list(current, labels)
        if tabs.cell_len < room:
            break
    return tabs


def _notices(index: Index, actor: Actor) -> Text:
    status = index.status
    notices = Text()
    if index.failure:
        notices.append(f" NOT UPDATING: {index.failure} ", "bold reverse red")
    # Read once, because the watcher's thread may end the loading at any moment.
    progress = index.progress
    if progress is not None:
        notices.append(f"loading {progress:.0%} ", "yellow")
    if status and status.config.sample_data:
        notices.append("sample data ", "dim")
    if actor.read_only:
        notices.append("read-only ", "yellow")

    if status is None:
        notices.append("reading… ", "green")
    elif status.attention:
        waiting = len(status.attention)
        verb = "needs" if waiting == 1 else "need"
        notices.append(f" {waiting} {verb} you ", "bold reverse yellow")
    else:
        notices.append("all clear ", "green")
    return notices


def top_bar(index: Index, actor: Actor, current: str, width: int) -> Text:
    """The tabs on the left, and on the right the workspace's name and any notices."""
    right = _notices(index, actor)
    left = _widest_tab_list(current, room=width - right.cell_len)
    name = plain(f"{one_line(index.workspace.root.name, 40)}  ", "bold")
    if left.cell_len + name.cell_len + right.cell_len < width:
        right = name + right
    gap = max(1, width - left.cell_len - right.cell_len)
    return Text.assemble(left, " " * gap, right, no_wrap=True)
