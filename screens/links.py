"""Links: text that opens a file, a commit or another screen, on Enter or a click."""

from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual.message import Message

from . import theme
from .text import plain

_SOURCE_SEPARATOR = " · "
_ALIAS_MARK = " (alias)"


@dataclass(frozen=True)
class FileLink:
    """A place in a file: a `line`, or a `field` and `subject` as in `line_of`."""

    # From the workspace's root.
    path: str
    field: str = ""
    line: int | None = None
    subject: str = ""


@dataclass(frozen=True)
class CommitLink:
    """A commit or a stash, by itself or against the one `since`."""

    commit: str
    since: str = ""


@dataclass(frozen=True)
class SubjectLink:
    """The screen for `subject`, with `target` selected there."""

    subject: str
    target: str = ""
    # The line of a loop's ledger, to select that try.
    line: int | None = None
    # An action to take there, which can only open its dialog.
    then: str = ""


@dataclass(frozen=True)
class FoldLink:
    """A part of a preview that folds and unfolds."""

    key: str


Link = FileLink | CommitLink | SubjectLink | FoldLink


@dataclass
class OpenLink(Message):
    """Asks for a link to be followed."""

    link: Link


def linked(label: Text | str, link: Link) -> Text:
    """Text that leads somewhere. A plain label gets the colour of a link."""
    text = plain(label, theme.LINK) if isinstance(label, str) else label.copy()
    text.stylize(Style(meta={"link": link}))
    return text


def link_in(style: Style | str) -> Link | None:
    return None if isinstance(style, str) else style.meta.get("link")


def file_link(path: str, field: str = "", line: int | None = None) -> Text:
    """A path with its field or its line, which opens the file there."""
    label = f"{path}:{line}" if line else path
    if field:
        label += _SOURCE_SEPARATOR + field
    return linked(label, FileLink(path, field, line))


def citation(source: str, *, subject: str = "", folder: str = "") -> Text:
    """A `Cited.source` as a link, shown without `folder`. A default has no file."""
    path, separator, field = source.partition(_SOURCE_SEPARATOR)
    if not separator:
        return plain(source, theme.MUTED)
    link = FileLink(path, field.removesuffix(_ALIAS_MARK), subject=subject)
    return linked(source.removeprefix(folder), link)
