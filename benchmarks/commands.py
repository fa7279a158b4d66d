"""The gate, many claims, and many unrelated files."""

import json
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import workspaces
from measure import (
    Figure,
    alternating,
    gatedeck,
    python,
    ratio,
    timed,
)

_IMPORTS = (
    "import click, git, pydantic\nclass Model(pydantic.BaseModel):\n    value: int"
)


def gate(folder: Path) -> Iterator[Figure]:
    (workspaces.with_snapshots(folder) / "edit.py").touch()
    command = gatedeck(folder, "gate", "search", "--after", "0.6")
    yield ratio(
        "`gatedeck gate`",
        *alternating(21, lambda: timed(command), lambda: timed(python(_IMPORTS))),
        1.25,
    )


def claims(folder: Path) -> Iterator[Figure]:
    many = workspaces.with_claims(folder / "many", 1000, unrelated=100_000)
    few = workspaces.with_claims(folder / "few", 100, unrelated=100_000)
    status = json.loads(
        subprocess.run(
            gatedeck(many, "status", "--json"), capture_output=True, check=True
        ).stdout
    )
    assert [claim["state"] for claim in status["claims"]] == ["PASS"] * 1000
    query = ("sql", "SELECT count(*) FROM variants")
    times = alternating(
        3, lambda: timed(gatedeck(many, *query)), lambda: timed(gatedeck(few, *query))
    )
    yield ratio("1,000 claims against 100", *times, 10)


def unrelated(folder: Path) -> Iterator[Figure]:
    """Looking for logs must cost a large repository next to nothing."""
    shapes = {"100 folders": 1000, "10,000 folders": 10}
    bare = workspaces.with_log(folder / "bare", unrelated=0, per_folder=1)
    for name, per_folder in shapes.items():
        large = workspaces.with_log(folder / name, 100_000, per_folder)
        commands = [gatedeck(root, "status") for root in (large, bare)]
        times = alternating(21, *(partial(timed, command) for command in commands))
        yield ratio(f"`status` beside 100,000 files in {name}", *times, 1.1)
