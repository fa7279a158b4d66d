"""The list of main screens, and the bar at the top that shows it."""

from dataclasses import dataclass
from typing import Literal, get_args

from rich.text import Text

from ..core.base.text import one_line
from ..core.workspace.actor import Actor
from ..store.index import Index
from . import theme
from .text import joined, muted, plain, strong
from .widgets.panel import clickable


@dataclass(frozen=True)
class Tab:
    """A main screen. Its position in `TABS` is the digit that opens it."""

    title: str
    short_title: str
    # "module:Class" within this package. It is imported when first opened.
    screen: str


TABS = {
    "overview": Tab("Overview", "Home", "overview.screen:OverviewScreen"),
    "inbox": Tab("Inbox", "Inbox", "inbox.listing:InboxScreen"),
    "loops": Tab("Loops", "Loops", "loops.explorer:LoopsScreen"),
    "claims": Tab("Claims", "Claims", "claims.listing:ClaimsScreen"),
    "evaluation": Tab("Evaluation", "Eval", "evaluation.listing:EvaluationScreen"),
    "numeric": Tab("Numeric", "Num", "numeric.harnesses:NumericScreen"),
    "runs": Tab("Runs", "Runs", "runs.listing:RunsScreen"),
    "sql": Tab("SQL", "SQL", "sql.screen:SqlScreen"),
}

# The ways to label the tabs, from the widest to the narrowest.
_TabLabels = Literal["titles", "short titles", "digits", "current only"]
# The tabs give way until this much of the workspace's name fits.
_NAME_WIDTH_TO_KEEP = 24
_SHORTEST_NAME = 8


def _tab_list(current: str, labels: _TabLabels) -> Text:
    line = Text()
    for digit, (name, tab) in enumerate(TABS.items(), 1):
        title = tab.title if labels == "titles" else tab.short_title
        if name == current:
            label = plain(f" {digit} {title} ", f"bold reverse {theme.LINK}")
        elif labels == "titles":
            label = joined(muted(f" {digit} "), f"{title} ", separator="")
        elif labels == "short titles":
            label = joined(muted(f" {digit}"), title, separator="")
        elif labels == "digits":
            label = muted(f" {digit}")
        else:
            continue
        if labels != "titles" and name == current:
            line.append(" ")
        line.append(clickable(label, f"app.open('{name}')"))
    return line


def waiting_badge(waiting: int) -> Text:
    verb = "needs" if waiting == 1 else "need"
    return plain(f" {waiting} {verb} you ", f"bold reverse {theme.NEEDS_YOU}")


def _notices(index: Index, actor: Actor, *, is_roomy: bool) -> Text:
    status = index.status
    notices = Text()
    if index.failure:
        cause = f": {index.failure}" if is_roomy else ""
        notices.append(f" NOT UPDATING{cause} ", f"reverse {theme.ALARM}")
    # Read once, because the watcher's thread may end the loading at any moment.
    progress = index.progress
    if progress is not None:
        notices.append(f"loading {progress:.0%} ", theme.ACTIVE)
    if status and status.config.sample_data and is_roomy:
        notices.append("sample ", theme.MUTED)
    if actor.read_only:
        notices.append("read-only ", theme.STRONG)

    if status is None:
        notices.append("reading… ", theme.ACTIVE)
    elif status.attention:
        badge = waiting_badge(len(status.attention))
        notices.append(clickable(badge, "app.open('overview')"))
    elif progress is None:  # what is still to load may need the operator
        notices.append("all clear ", theme.GOOD)
    return notices


def shortened(name: str, width: int) -> Text:
    """A name without its middle, since names of experiments differ at either end."""
    text = strong(name)
    kept = width - 1
    while text.cell_len > width and kept > 1:
        text = strong(f"{name[: kept - kept // 2]}…{name[-(kept // 2) :]}")
        kept -= 1
    return text


def top_bar(index: Index, actor: Actor, current: str, width: int) -> Text:
    """The workspace's name, the tabs and any notices. The name is never left out."""
    name = one_line(index.workspace.root.name) or "/"
    notices = _notices(index, actor, is_roomy=width >= 80)
    # A space at the edge, one after the name and one before the notices.
    room = width - notices.cell_len - 3
    tabs = Text()
    for labels in get_args(_TabLabels):
        tabs = _tab_list(current, labels)
        if tabs.cell_len + min(len(name), _NAME_WIDTH_TO_KEEP) <= room:
            break
    title = shortened(name, max(_SHORTEST_NAME, room - tabs.cell_len))
    gap = " " * max(1, room + 1 - title.cell_len - tabs.cell_len)
    return Text.assemble(" ", title, " ", tabs, gap, notices, no_wrap=True)
