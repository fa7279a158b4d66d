"""What a search adds to its commands' own time, and what four workers gain."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import workspaces
from measure import Figure, alternating, gatedeck, ratio, seconds, timed

_TRIES = 20
_PARALLEL_TRIES = 48
_LEAST_SPEED_UP = 3
# Each try adds a file of its own, so that a winner can be rebased. One in eight wins.
_PROPOSER = """\
gain=-1
if [ $((GATEDECK_ITERATION % 8)) = 0 ]; then gain=1; fi
echo $gain > parts/$GATEDECK_ITERATION
"""
_ORACLE = """\
sleep 1
echo "score: $(cat parts/* | awk '{ sum += $1 } END { print sum }')"
"""
# It runs the oracle on the unedited code first, as a search does.
_SHELL_LOOP = """\
sh oracle.sh
for try in $(seq $1); do
    GATEDECK_ITERATION=$try sh propose.sh
    sh oracle.sh
done
"""


def _project(folder: Path, workers: int) -> Path:
    (folder / "parts").mkdir(parents=True)
    (folder / "parts/0").write_text("100\n")
    (folder / "propose.sh").write_text(_PROPOSER)
    (folder / "oracle.sh").write_text(_ORACLE)
    settings = "[loops.score]\nconfirm_at_end = false\n"
    (folder / "gatedeck.toml").write_text(settings)
    workspaces.git(folder, "init")
    workspaces.git(folder, "add", "-A")
    workspaces.git(folder, "commit", "-m", "start")
    options = ["--oracle", "sh oracle.sh", "--propose", "sh propose.sh"]
    timed(
        gatedeck(
            folder, "init", "--loop", "score", "--higher", "--edit", "parts/*", *options
        )
    )
    config = folder / "gatedeck.toml"
    config.write_text(config.read_text().replace("workers = 1", f"workers = {workers}"))
    return folder


def search(folder: Path) -> Iterator[Figure]:
    folders = (folder / str(number) for number in count())

    def time_search(tries: int, workers: int) -> float:
        root = _project(next(folders), workers)
        return timed(gatedeck(root, "loop", "run", "score", "--max-cycles", str(tries)))

    def time_shell() -> float:
        root = _project(next(folders), workers=1)
        return timed(["sh", "-c", f'cd "$0"\n{_SHELL_LOOP}', str(root), str(_TRIES)])

    times = alternating(1, lambda: time_search(_TRIES, workers=1), time_shell)
    yield ratio(f"a search of {_TRIES} tries, against a shell loop", *times, 1.3)

    four = time_search(_PARALLEL_TRIES, workers=4)
    one = time_search(_PARALLEL_TRIES, workers=1)
    yield Figure(
        f"{_PARALLEL_TRIES} tries on four workers, against one",
        seconds(four),
        seconds(one),
        f"{one / four:.2f}× as fast",
        f"≥ {_LEAST_SPEED_UP}×",
        one >= _LEAST_SPEED_UP * four,
    )
