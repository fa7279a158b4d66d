"""Finding the files that may be logs, in the same short time in any repository."""

import os
import re
from collections.abc import Collection, Iterable
from functools import partial
from itertools import islice
from pathlib import Path

from ...base.files.caches import is_tool_folder
from ...base.files.source import Source
from ...config.load import Config
from ..layout import RESULTS_DOMAIN, RESULTS_FILE

_DEPTH = 2
# A folder with more entries than this holds data. It is not listed, and only the usual
# names are tried in it. So it is with every folder once the total is reached.
_MOST_ENTRIES_IN_ROOT = 5000
_MOST_ENTRIES_IN_FOLDER = 500
_MOST_ENTRIES_IN_ALL = 2000
_MOST_FOLDERS = 200

_LOG_ENDINGS = (
    "results.tsv",
    "results.csv",
    "results.jsonl",
    "autoresearch.jsonl",
    "experiments.jsonl",
)
_USUAL_NAMES = (
    RESULTS_FILE,
    "autoresearch.jsonl",
    "autoresearch-results.tsv",
    "experiments.jsonl",
)
# The name log.jsonl is too common to look for anywhere else.
_AUTO_FOLDER = ".auto"
_IN_AUTO_FOLDER = ("log.jsonl", *_USUAL_NAMES)

# These are gatedeck's own.
_SKIPPED_IN_ROOT = ("state/", "verify/")
# These hold other people's code, or no one's.
_SKIPPED = (".git", ".venv", "venv", ".tox", "node_modules", "site-packages", "vendor")
_PROMISING = re.compile(r"auto|research|exp|result|loop|bench|run|log|opt|lab")
_LONGEST_DOMAIN = 150


class _Search:
    """A walk down from the root, which gives up listing when that gets costly.

    Folders are text, from the root and ending in a slash. Path objects would take most
    of its time.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._root = f"{source.root}/"
        self._entries_left = _MOST_ENTRIES_IN_ALL
        self.logs: set[str] = set()

    def look_in(self, folder: str) -> list[str]:
        """Note the logs in a folder, and return its subfolders."""
        self._source.stamp(self._root + folder)
        entries = self._entries(folder)
        if entries is None:
            self.try_names(folder, _USUAL_NAMES)
            return []
        subfolders: list[str] = []
        for entry in entries:
            name = entry.name
            # A linked folder could lead in a circle, or out of the workspace.
            if not entry.is_dir(follow_symlinks=False):
                if name.lower().endswith(_LOG_ENDINGS) and not name.startswith("."):
                    self.logs.add(folder + name)
            elif name == _AUTO_FOLDER:
                self.try_auto_log(folder)
            elif name not in _SKIPPED:
                subfolders.append(f"{folder}{name}/")
        return subfolders

    def _entries(self, folder: str) -> list[os.DirEntry[str]] | None:
        """All of a folder's entries, or None if it is not to be listed."""
        if self._entries_left <= 0:
            return None
        most = _MOST_ENTRIES_IN_FOLDER if folder else _MOST_ENTRIES_IN_ROOT
        try:
            with os.scandir(self._root + folder) as listing:
                entries = list(islice(listing, most + 1))
        except OSError:
            return None
        if folder:
            self._entries_left -= len(entries)
        return entries if len(entries) <= most else None

    def try_names(self, folder: str, names: Iterable[str]) -> None:
        for name in names:
            if os.access(self._root + folder + name, os.F_OK):
                self.logs.add(folder + name)

    def try_auto_log(self, folder: str) -> None:
        self._source.stamp(f"{self._root}{folder}{_AUTO_FOLDER}")
        self.try_names(f"{folder}{_AUTO_FOLDER}/", _IN_AUTO_FOLDER)


def _worth_a_look(folders: list[str]) -> list[str]:
    """As many folders as there is time for, first those whose names promise a log."""
    folders = sorted(folders)
    promising = [folder for folder in folders if _PROMISING.search(folder.lower())]
    return list(dict.fromkeys([*promising, *folders]))[:_MOST_FOLDERS]


def _find_logs(source: Source) -> list[Path]:
    """The files with a log's kind of name, in the root and two folders down."""
    search = _Search(source)
    search.try_auto_log("")  # the root may be too large to list
    level = [each for each in search.look_in("") if each not in _SKIPPED_IN_ROOT]
    for _ in range(_DEPTH):
        level = [
            subfolder
            for folder in _worth_a_look(level)
            for subfolder in search.look_in(folder)
        ]
    names = sorted(search.logs, key=lambda name: (name.count("/"), name))
    paths = [source.root / name for name in names]
    return [path for path in paths if not _is_in_tool_folder(source.root, path)]


def _is_in_tool_folder(root: Path, path: Path) -> bool:
    folders = path.relative_to(root).parents[:-1]
    return any(is_tool_folder(root / folder) for folder in folders)


def _domain_name(relative: str, taken: Collection[str]) -> str:
    """Name a log after its path: `exp/results.tsv` is `exp-results`."""
    stem, _, _suffix = relative.rpartition(".")
    for text in (stem, relative):
        name = "-".join(re.findall(r"\w+", text))[:_LONGEST_DOMAIN]
        if name not in taken:
            return name
    whole = "-".join(re.findall(r"\w+", relative))[:_LONGEST_DOMAIN]
    number = 2
    while f"{whole}-{number}" in taken:
        number += 1
    return f"{whole}-{number}"


def logs_by_domain(
    source: Source, config: Config, other_domains: Collection[str]
) -> dict[str, Path]:
    """The files that may be logs, each under the name that its domain would have.

    Only a configured log and the root's results.tsv share a name with `other_domains`.
    """
    logs: dict[str, Path] = {}
    for name, settings in config.loops.items():
        if settings.log is not None:
            logs[name] = source.root / settings.log
    for path in source.memo("logs", partial(_find_logs, source)):
        if path in logs.values():
            continue
        relative = source.relative(path)
        if relative.lower() == RESULTS_FILE and RESULTS_DOMAIN not in logs:
            logs[RESULTS_DOMAIN] = path
        else:
            taken = {*other_domains, *logs, RESULTS_DOMAIN}
            logs[_domain_name(relative, taken)] = path
    return logs
