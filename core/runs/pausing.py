"""Suspending a run's processes, and letting them go on."""

from contextlib import suppress
from pathlib import Path

from ..base import clock
from ..base.errors import FileError
from ..base.family import Family
from ..base.files.write import write_json
from .models import PAUSE_FILE, PAUSE_MARKER, Pause


def obey_pause_marker(family: Family, folder: Path, pause: Pause) -> Pause:
    """Suspend or continue a run as its marker asks, and return the new record.

    A pause is recorded only once every process has stopped.
    """
    wanted = (folder / PAUSE_MARKER).exists()
    if wanted and pause.since is None:
        if not family.suspend():
            # Half a pause that is then called off would leave some stopped for good.
            family.resume()
            return pause
        pause = Pause(seconds=pause.seconds, since=clock.now())
    elif not wanted and pause.since is not None:
        family.resume()
        length = clock.now() - pause.since
        pause = Pause(seconds=pause.seconds + length.total_seconds())
    else:
        return pause
    with suppress(FileError):  # a full disk must not stop the work
        write_json(folder / PAUSE_FILE, pause)
    return pause
