"""The Overview's preview of a row, which borrows from the screen of its subject."""

from rich.text import Text
from textual.geometry import Size

from ...core.base.process import command_line
from ...core.loops.health import LoopHealth
from ...core.operations.status import Status
from ...core.verify.stalls import STALL_TARGET
from ...core.workspace.attention import Attention
from .. import theme
from ..charts import plots
from ..claims import explain
from ..context import ScreenContext
from ..evaluation.ranking import chance_summary
from ..evaluation.spend import spend_text
from ..inbox.describe import find_checkpoint
from ..inbox.preview import checkpoint_preview
from ..links import SubjectLink, file_link
from ..loops.facts import find_loop, loop_facts
from ..loops.histories import ListedHistory
from ..loops.plots import ChartRequest, history_plot
from ..loops.signals import signals_preview
from ..numeric.panes import harness_preview
from ..runs.facts import run_preview
from ..search.gain import gain_text_of
from ..text import facts, joined, paragraphs, plain, rigid
from ..widgets.rows import Row


def _claim_preview(context: ScreenContext, status: Status, target: str) -> Text | None:
    claim = status.tree.claim(target.removeprefix(STALL_TARGET))
    return explain.why(context.workspace, claim) if claim else None


def loop_chart(context: ScreenContext, loop: LoopHealth, size: Size) -> Text | None:
    """A loop's whole history, drawn within a size. None if it has measured nothing."""
    width = size.width
    history = ListedHistory(
        loop.domain.name, loop, of_snapshots=not loop.domain.ledger.recent
    )
    request = ChartRequest(*history.extent, column="", buckets=width)
    plot = history_plot(context.database, history, request)
    if plots.is_empty(plot):
        return None
    height = min(plots.useful_rows(plot) + plots.X_AXIS_LINES, size.height)
    lines = plots.PlotPicture(plot, width, height).lines()
    return rigid(joined(*lines, plots.legend(plot, width)))


def _subject_preview(
    context: ScreenContext, status: Status, link: SubjectLink, width: int
) -> Text | None:
    target = link.target
    match link.subject:
        case "inbox":
            checkpoint = find_checkpoint(status, target)
            return checkpoint_preview(status, checkpoint) if checkpoint else None
        case "loops":
            loop = find_loop(status, target)
            return loop_facts(context, loop) if loop else None
        case "gain":
            loop = find_loop(status, target)
            return gain_text_of(loop, width) if loop else None
        case "claims":
            return _claim_preview(context, status, target)
        case "runs":
            return run_preview(context.workspace, status, target)
        case "evaluation":
            return spend_text(status) if target else chance_summary(status.evaluation)
        case "numeric":
            return harness_preview(status, target)
        case "signals":
            return signals_preview(status, target)
        case _:
            return None


def _item_text(item: Attention, body: Text) -> Text:
    remedy = f"Enter offers {command_line(item.remedy)}" if item.remedy else None
    # The previews of these have all that the item would say.
    if item.subject in ("inbox", "signals"):
        return joined(remedy)
    file = file_link(item.path) if item.path and item.subject != "claims" else None
    return joined(
        plain(item.title, theme.STRONG),
        None if item.detail in body.plain else item.detail,
        plain(remedy or "", theme.NEEDS_YOU),
        file,
    )


def preview_of(
    context: ScreenContext, status: Status, list_id: str, row: Row, width: int
) -> tuple[str, Text]:
    """The title and the text of the preview of a row in one of the lists."""
    if not isinstance(row.link, SubjectLink):
        _place, message = row.values()
        file = file_link(row.path, line=row.line)
        return "Problem", facts(("File", file), ("Problem", str(message)))

    title = row.link.target or row.link.subject.capitalize()
    body = _subject_preview(context, status, row.link, width) or Text()
    lead = None
    if list_id == "timeline":
        _time, title, lead = map(str, row.values())
    for item in status.attention:
        if list_id == "attention" and item.id == row.key:
            title = item.title if item.subject == "inbox" else item.label.capitalize()
            lead = _item_text(item, body)
    return title, paragraphs(lead, body)
