"""`make bench`: each figure beside its baseline, from the same run. Name some to run only those."""

import os
import sys
import tempfile
from pathlib import Path

import commands
import interactive
import resampling

BENCHMARKS = {
    "launch": interactive.launch,
    "gate": commands.gate,
    "load": commands.load,
    "append": interactive.append,
    "keys": interactive.keys,
    "claims": commands.claims,
    "bootstrap": resampling.bootstrap,
    "idle": interactive.idle,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - BENCHMARKS.keys():
        sys.exit(f"there is no benchmark {min(unknown)}; use {', '.join(BENCHMARKS)}")
    os.environ.pop(
        "PYTHONDONTWRITEBYTECODE", None
    )  # an installed gatedeck has its bytecode
    print(
        "| work | gatedeck | baseline | result | target | met |\n|---|---|---|---|---|---|"
    )
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory(prefix="gatedeck-bench-") as folder:
            for figure in BENCHMARKS[name](Path(folder)):
                print(figure, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
