"""The viewer that every citation opens: a file at the cited place, or a commit."""

from dataclasses import dataclass
from pathlib import PurePath

from rich.text import Text

from ..core.base.checkout import find_checkout
from ..core.base.errors import GatedeckError
from ..core.base.files.source import Stamp, stamp_of
from ..core.base.text import short_id
from ..core.operations import viewing
from ..core.operations.status import Status
from ..core.workspace.roots import Workspace
from . import keys, theme
from .arrangement import Above
from .context import ScreenContext
from .highlight import numbered_lines
from .links import CommitLink, FileLink, file_link
from .live import LiveScreen
from .text import diff_text, facts, joined, muted, plain, strong
from .widgets.detail import Detail
from .widgets.frame import Frame

_MOST_FOLDER_ENTRIES = 500


@dataclass(frozen=True)
class ViewedText:
    """What a link leads to, ready to show."""

    lines: list[Text]
    # The position among `lines` of the cited one, and its number in the file.
    cited_position: int = 0
    cited_line: int | None = None
    remark: str = ""
    # The file's stamp when it was read.
    stamp: Stamp | None = None


def _error_text(workspace: Workspace, error: GatedeckError) -> Text:
    return plain(str(error).replace(f"{workspace.root}/", ""), theme.NEEDS_YOU)


def commit_text(
    workspace: Workspace, link: CommitLink, *, is_brief: bool = False
) -> Text:
    """A commit's diff, or why there is none. A brief one has no commit message."""
    if find_checkout(workspace.root) is None:
        return muted("There is no diff, since this folder is not in git.")
    try:
        diff = viewing.commit_diff(workspace, link.commit, link.since)
    except GatedeckError as error:
        return joined(
            muted(f"No diff for {link.commit}:"), _error_text(workspace, error)
        )
    if is_brief:
        diff = "".join(f"\n{diff}".partition("\ndiff --git")[1:]).lstrip()
    return diff_text(diff.rstrip("\n")) or muted("No file differs.")


def viewed_file(workspace: Workspace, link: FileLink) -> ViewedText:
    """A file in colour, or a folder's entries, or why neither can be shown."""
    path = workspace.root / link.path
    stamp = stamp_of(path)
    try:
        names = viewing.folder_entries(workspace, link.path)
        if names is not None:
            links = [file_link(name) for name in names[:_MOST_FOLDER_ENTRIES]]
            return ViewedText(links or [muted("This folder is empty.")], stamp=stamp)
        excerpt = viewing.excerpt(
            workspace, link.path, field=link.field, line=link.line, subject=link.subject
        )
    except GatedeckError as error:
        return ViewedText([_error_text(workspace, error)], stamp=stamp)
    cited = excerpt.cited_line
    position = cited - excerpt.first_line if cited else 0
    lines = numbered_lines(excerpt, path.name)
    return ViewedText(lines, position, cited, excerpt.remark, stamp)


@dataclass(frozen=True)
class ViewerInputs:
    """What to show. `previous` is used again while the file has not changed."""

    link: FileLink | CommitLink
    previous: ViewedText | None


class ViewerScreen(LiveScreen[ViewerInputs, ViewedText]):
    """One file or commit, under a line that says which."""

    KEYS = (keys.worded(keys.EDIT, "Edit"), keys.worded(keys.COPY, "Copy"))

    def __init__(self, context: ScreenContext, link: FileLink | CommitLink) -> None:
        super().__init__(context)
        self._link = link
        self._viewed: ViewedText | None = None
        self._place = Detail("Where", id="place", grows=False)
        self._text = Detail(id="text")

    def make_frame(self) -> Frame:
        return Frame(Above("text", "place"), self._text, self._place)

    def gather(self) -> ViewerInputs:
        return ViewerInputs(self._link, self._viewed)

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: ViewerInputs
    ) -> ViewedText:
        workspace = context.workspace
        link = inputs.link
        previous = inputs.previous
        if isinstance(link, CommitLink):
            return previous or ViewedText([commit_text(workspace, link)])
        if previous and previous.stamp == stamp_of(workspace.root / link.path):
            return previous
        return viewed_file(workspace, link)

    def show(self, view: ViewedText) -> None:
        self._viewed = view
        link = self._link
        self._place.display = isinstance(link, FileLink)
        if isinstance(link, CommitLink):
            title = joined(short_id(link.since), short_id(link.commit), separator=" → ")
        else:
            line = f"line {view.cited_line:,}" if view.cited_line else None
            title = joined(strong(PurePath(link.path).name), line, separator=" · ")
            self._place.show(
                facts(
                    ("File", link.path), ("Field", link.field), ("Shown", view.remark)
                )
            )
        self._text.show(
            view.lines, subject=link, title=title, at_part=view.cited_position
        )

    def applies(self, action: str) -> bool:
        can_edit = isinstance(self._link, FileLink) and not self.actor.read_only
        return action != "edit" or can_edit

    def file_to_edit(self) -> FileLink | None:
        if isinstance(self._link, CommitLink):
            return None
        line = self._viewed.cited_line if self._viewed else None
        return FileLink(self._link.path, line=line)
