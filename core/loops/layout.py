"""Where a domain keeps its files."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

QUALITY = "state/quality"
RESULTS_DOMAIN = "results"
LEDGER_SUFFIX = ".iterations.jsonl"
GLOBAL_HALT = "state/.loop-halted"
HALT_LOG = "state/halts.jsonl"
SIGNALS = "state/algedonic/inbox.jsonl"
SNAPSHOT_NAME = re.compile(r"(\d{4}-\d{2}-\d{2}).*\.json", re.IGNORECASE)


@dataclass(frozen=True)
class DomainLayout:
    root: Path
    domain: str

    @property
    def folder(self) -> Path:
        return self.root / QUALITY / self.domain

    @property
    def baseline(self) -> Path:
        return self.folder / "baseline.json"

    @property
    def last(self) -> Path:
        return self.folder / "last.json"

    @property
    def traces(self) -> Path:
        return self.folder / "golden-traces"

    @property
    def ledger(self) -> Path:
        return self.root / QUALITY / "loops" / f"{self.domain}{LEDGER_SUFFIX}"

    def declared(self, relative: object, default: Path) -> Path:
        """A path that the baseline names. One that leaves the workspace is ignored."""
        if not isinstance(relative, str) or not relative or "\0" in relative:
            return default
        path = posixpath.normpath(relative.replace("\\", "/"))
        return (
            default if path.startswith(("/", "..")) or path == "." else self.root / path
        )
