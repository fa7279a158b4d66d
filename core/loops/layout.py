"""Where the loops keep their files, relative to the workspace's root."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

# Holds a folder for each domain.
QUALITY = "state/quality"
LEDGERS = f"{QUALITY}/loops"
LEDGER_SUFFIX = ".iterations.jsonl"
BASELINE_FILE = "baseline.json"
LAST_FILE = "last.json"
SNAPSHOT_NAME = re.compile(r"(\d{4}-\d{2}-\d{2}).*\.json", re.IGNORECASE)

# The usual log of a loop that follows the autoresearch convention, and its domain.
RESULTS_FILE = "results.tsv"
RESULTS_DOMAIN = "results"

# Holds the worktrees of searches and confirmations, and ignores itself in git.
WORKTREES = ".gatedeck"

GLOBAL_HALT = "state/.loop-halted"
HALT_LOG = "state/halts.jsonl"
SIGNALS = "state/algedonic/inbox.jsonl"


@dataclass(frozen=True)
class DomainLayout:
    """The paths of one domain's files, whether or not they exist."""

    root: Path
    domain: str

    @property
    def folder(self) -> Path:
        return self.root / QUALITY / self.domain

    @property
    def baseline(self) -> Path:
        return self.folder / BASELINE_FILE

    @property
    def last(self) -> Path:
        """The file in which the oracle leaves its latest measurement."""
        return self.folder / LAST_FILE

    @property
    def traces(self) -> Path:
        """The folder of approved execution traces, and of runs to compare with them."""
        return self.folder / "golden-traces"

    @property
    def ledger(self) -> Path:
        return self.root / LEDGERS / f"{self.domain}{LEDGER_SUFFIX}"

    @property
    def confirmations(self) -> Path:
        return self.folder / "confirmations.jsonl"

    @property
    def notes(self) -> Path:
        """What the operator has told the proposer."""
        return self.folder / "notes.jsonl"

    @property
    def stop_marker(self) -> Path:
        """The usual place of the file that halts this domain alone."""
        return self.folder / ".STOP"

    def declared(self, relative: object, default: Path) -> Path:
        """The path that a baseline gives for a file, or `default` if it is unusable.

        gatedeck writes and removes these files, so none may be outside the workspace.
        """
        if not isinstance(relative, str) or not relative or "\0" in relative:
            return default
        # The baseline may have been written on Windows.
        path = posixpath.normpath(relative.replace("\\", "/"))
        if path.startswith(("/", "..")) or path == ".":
            return default
        return self.root / path
