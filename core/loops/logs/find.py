"""Finding the files that may be logs, in the same short time in any repository."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from ...base.files.caches import is_cache, is_tool_folder
from ...base.files.source import Source
from ...config.load import Config
from ..layout import RESULTS_DOMAIN, RESULTS_FILE

_DEPTH = 2
# A folder with more entries than this holds data. It is not listed, and only the usual
# names are tried in it. So it is with every folder once the total is reached.
_MOST_ENTRIES_IN_ROOT = 5000
_MOST_ENTRIES_IN_FOLDER = 500
_MOST_ENTRIES_IN_ALL = 3000
_MOST_FOLDERS = 300

_LOG_NAME = re.compile(
    r".*results\.[tc]sv|(autoresearch|experiments|.*results)\.jsonl", re.IGNORECASE
)
_USUAL_NAMES = (
    RESULTS_FILE,
    "autoresearch.jsonl",
    "autoresearch-results.tsv",
    "experiments.jsonl",
)
# This one's name is too common to look for anywhere else.
_AUTO_FOLDER = ".auto"
_AUTO_LOG = "log.jsonl"

# The first two are gatedeck's own, and the rest hold other people's code.
_SKIPPED_IN_ROOT = ("state", "verify")
_SKIPPED = (".venv", "venv", ".tox", "node_modules", "site-packages", "vendor")
_PROMISING = re.compile(r"auto|research|exp|result|loop|bench|run|log|opt|lab", re.I)
_LONGEST_DOMAIN = 150


@dataclass
class _Search:
    """A walk down from the root, which gives up listing when that gets costly."""

    source: Source
    logs: list[Path] = field(default_factory=list[Path])
    entries_left: int = _MOST_ENTRIES_IN_ALL

    def look_in(self, folder: Path, most_entries: int) -> list[Path]:
        """Note the logs in a folder, and return its subfolders."""
        self.source.stamp(folder)
        entries = self._entries(folder, most_entries)
        if entries is None:
            self._try_names(folder, _USUAL_NAMES)
            return []
        subfolders: list[Path] = []
        for entry in entries:
            # A linked folder could lead in a circle, or out of the workspace.
            if not entry.is_dir(follow_symlinks=False):
                if _LOG_NAME.fullmatch(entry.name) and not entry.name.startswith("."):
                    self.logs.append(folder / entry.name)
            elif entry.name not in _SKIPPED and not is_cache(entry.name):
                subfolders.append(folder / entry.name)
        return subfolders

    def look_in_auto(self, folder: Path) -> None:
        self.source.stamp(folder)
        self._try_names(folder, [_AUTO_LOG])

    def _entries(self, folder: Path, most: int) -> list[os.DirEntry[str]] | None:
        """All of a folder's entries, or None if it is not to be listed."""
        if self.entries_left <= 0:
            return None
        try:
            with os.scandir(folder) as listing:
                entries = list(islice(listing, most + 1))
        except OSError:
            return None
        if folder != self.source.root:
            self.entries_left -= len(entries)
        return entries if len(entries) <= most else None

    def _try_names(self, folder: Path, names: Iterable[str]) -> None:
        for name in names:
            if os.access(f"{folder}/{name}", os.F_OK):
                self.logs.append(folder / name)


def _promising_first(root: Path, folders: list[Path]) -> list[Path]:
    start = len(str(root))
    names = {folder: str(folder)[start:] for folder in folders}
    return sorted(
        folders,
        key=lambda folder: (not _PROMISING.search(names[folder]), names[folder]),
    )


def _find_logs(source: Source) -> list[Path]:
    """The files with a log's kind of name, in the root and two folders down."""
    root = source.root
    search = _Search(source)
    level = search.look_in(root, _MOST_ENTRIES_IN_ROOT)
    level = [folder for folder in level if folder.name not in _SKIPPED_IN_ROOT]
    if not level:
        # The root may have been too large to list.
        search.look_in_auto(root / _AUTO_FOLDER)
    for _ in range(_DEPTH):
        deeper: list[Path] = []
        for folder in _promising_first(root, level)[:_MOST_FOLDERS]:
            if folder.name == _AUTO_FOLDER:
                search.look_in_auto(folder)
            deeper += search.look_in(folder, _MOST_ENTRIES_IN_FOLDER)
        level = deeper
    for folder in level:
        if folder.name == _AUTO_FOLDER:
            search.look_in_auto(folder)

    logs = [path for path in set(search.logs) if not _is_in_tool_folder(root, path)]
    return sorted(logs, key=lambda path: (len(path.parts), path))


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
