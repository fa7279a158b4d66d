"""Reading one run's result from where a `read` setting says that it is."""

import glob
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import FileError
from ...base.files.read import read_text
from ...base.files.source import Stamp, stamp_of
from ...base.process import CommandResult
from .files import read_result_file
from .models import ScriptResult
from .printed import read_printed

STDOUT = "stdout"


@dataclass(frozen=True)
class EarlierFiles:
    """What was at a place before a run began. It can be stored, for a later reader."""

    # By path.
    stamps: dict[str, Stamp]
    # The text of the newest, which a run that appends most likely goes on with.
    texts: dict[str, str]


class ResultReader:
    """Reads what one run of a script in `folder` reports.

    `place` is "stdout", or the path or glob of a file. What an earlier run has left
    there is never taken for this one's. So make the reader before the run, or give it
    the `earlier` of one that was.
    """

    def __init__(
        self, folder: Path, place: str, earlier: EarlierFiles | None = None
    ) -> None:
        self._folder = folder
        self._place = place
        self.earlier = earlier or self._present_files()

    def _present_files(self) -> EarlierFiles:
        stamps = self._stamps()
        texts: dict[str, str] = {}
        for path in list(stamps)[:1]:
            with suppress(FileError):
                texts[path] = read_text(Path(path))
        return EarlierFiles(stamps=stamps, texts=texts)

    def _stamps(self) -> dict[str, Stamp]:
        """The stamp of each file at the place, the newest first."""
        if self._place == STDOUT:
            return {}
        names = glob.glob(self._place, root_dir=self._folder, recursive=True)  # noqa: PTH207
        stamps: dict[str, Stamp] = {}
        for name in (self._place, *names):
            stamp = stamp_of(self._folder / name)
            if stamp:
                stamps[str(self._folder / name)] = stamp
        return dict(sorted(stamps.items(), key=lambda item: -item[1].modified_ns))

    def written_files(self) -> list[Path]:
        """The files at the place that the run wrote, the newest first."""
        return [
            Path(path)
            for path, stamp in self._stamps().items()
            if stamp != self.earlier.stamps.get(path)
        ]

    def earlier_text(self, path: Path) -> str:
        return self.earlier.texts.get(str(path), "")

    def read(self, name: str, outcome: CommandResult) -> ScriptResult:
        """The last value that the run gave for `name`."""
        if self._place == STDOUT:
            return _read_output(name, outcome)
        results: list[ScriptResult] = []
        for path in self.written_files():
            results.append(self._read_file(path, name))
            if not results[-1].is_absent:
                return results[-1]
        if results:
            return results[0]
        return ScriptResult(None, f"it did not write {self._place}", is_absent=True)

    def _read_file(self, path: Path, name: str) -> ScriptResult:
        try:
            return read_result_file(path, name, self.earlier_text(path))
        except FileError as error:
            return ScriptResult(None, str(error).removeprefix(f"{self._folder}/"))


def _read_output(name: str, outcome: CommandResult) -> ScriptResult:
    printed = read_printed(outcome.stdout, name)
    if not printed.is_absent:
        return printed
    # Python's logging writes to stderr.
    logged = read_printed(outcome.stderr, name)
    if logged.is_absent and printed.numbers:
        return printed
    return logged
