"""Reading one run's result from where a `read` setting says that it is."""

import glob
from contextlib import suppress
from pathlib import Path

from ...base.errors import FileError
from ...base.files.read import read_text
from ...base.files.source import Stamp, stamp_of
from ...base.process import CommandResult
from .files import read_result_file
from .models import ScriptResult
from .printed import read_printed

STDOUT = "stdout"


class ResultReader:
    """Reads what one run of a script in `folder` reports. Make it before the run.

    `place` is "stdout", or the path or glob of a file. What an earlier run has left
    there is never taken for this one's.
    """

    def __init__(self, folder: Path, place: str) -> None:
        self._folder = folder
        self._place = place
        self._stamps_before = self._stamps()
        # A run that appends to a file most likely goes on with the newest.
        self._texts_before: dict[Path, str] = {}
        for path in list(self._stamps_before)[:1]:
            with suppress(FileError):
                self._texts_before[path] = read_text(path)

    def _stamps(self) -> dict[Path, Stamp]:
        """The stamp of each file at the place, the newest first."""
        if self._place == STDOUT:
            return {}
        names = glob.glob(self._place, root_dir=self._folder, recursive=True)  # noqa: PTH207
        stamps: dict[Path, Stamp] = {}
        for name in (self._place, *names):
            stamp = stamp_of(self._folder / name)
            if stamp:
                stamps[self._folder / name] = stamp
        return dict(sorted(stamps.items(), key=lambda item: -item[1].modified_ns))

    def written_files(self) -> list[Path]:
        """The files at the place that the run wrote, the newest first."""
        return [
            path
            for path, stamp in self._stamps().items()
            if stamp != self._stamps_before.get(path)
        ]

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
            return read_result_file(path, name, self._texts_before.get(path, ""))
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
