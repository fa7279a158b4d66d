"""`make bench`: each figure beside its baseline, from the same run.

Name some benchmarks to run only those.
"""

import os
import sys
import tempfile
from pathlib import Path

import commands
import hook
import idling
import interactive
import large_result
import long_ledger
import resampling
import search

BENCHMARKS = {
    "launch": interactive.launch,
    "gate": commands.gate,
    "hook": hook.hook,
    "old": interactive.old_work,
    "load": long_ledger.load,
    "loop": long_ledger.loop_commands,
    "result": large_result.result,
    "append": interactive.append,
    "keys": interactive.keys,
    "preview": interactive.preview,
    "claims": commands.claims,
    "unrelated": commands.unrelated,
    "bootstrap": resampling.bootstrap,
    "search": search.search,
    "idle": idling.console,
    "fleet": idling.fleet,
}
# Git's settings for the generated repositories, in place of the user's.
_GIT_SETTINGS = "[user]\nname = bench\nemail = bench@localhost\n"


def _use_home(home: Path) -> None:
    """Keep the benchmarks out of the user's own state, fleet and git settings."""
    home.mkdir()
    (home / ".gitconfig").write_text(_GIT_SETTINGS)
    os.environ["HOME"] = str(home)
    os.environ.pop("XDG_STATE_HOME", None)
    os.environ.pop("XDG_CONFIG_HOME", None)


def main(names: list[str]) -> None:
    unknown = set(names) - BENCHMARKS.keys()
    if unknown:
        sys.exit(f"there is no benchmark {min(unknown)}; use {', '.join(BENCHMARKS)}")
    # An installed gatedeck has its bytecode, so the one that is timed must too.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("| work | gatedeck | baseline | result | target | met |")
    print("|---|---|---|---|---|---|")
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory(prefix="gatedeck-bench-") as folder:
            _use_home(Path(folder, "home"))
            work = Path(folder, "work")
            work.mkdir()
            for figure in BENCHMARKS[name](work):
                print(figure, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
