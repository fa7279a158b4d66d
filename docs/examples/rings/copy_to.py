"""Copies this project into a new git repository.

With --night it then plays a loop that knows nothing of gatedeck. That loop commits each
edit, takes back those that do not help, and logs every try in results.tsv.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT_FILES = ["prepare.py", "train.py", "final_eval.py", "propose.py"]
TRIES = 6
# Set in the new repository, so that the reader's git settings cannot get in the way.
GIT_SETTINGS = {
    "user.name": "gatedeck example",
    "user.email": "example@localhost",
    "commit.gpgsign": "false",
    "core.hooksPath": ".git/hooks",
}


def run(*command: str, stdin: str = "") -> str:
    done = subprocess.run(
        command, input=stdin, capture_output=True, text=True, check=True
    )
    return done.stdout.strip()


def commit(message: str) -> str:
    run("git", "commit", "--all", "--message", message)
    return run("git", "rev-parse", "--short", "HEAD")


def measure() -> float:
    # With -B there is no cached bytecode, which could hide an edit of the same size.
    return float(run(sys.executable, "-B", "train.py").removeprefix("val_error:"))


def make_repository(folder: Path) -> str:
    """Fill `folder`, move into it, and return its first commit."""
    folder.mkdir(parents=True)
    for name in PROJECT_FILES:
        shutil.copy(Path(__file__).with_name(name), folder)
    os.chdir(folder)
    Path(".gitignore").write_text("__pycache__/\nresults.tsv\n")
    run("git", "init", "--initial-branch=main")
    for key, value in GIT_SETTINGS.items():
        run("git", "config", key, value)
    run("git", "add", "--all")
    return commit("Classify points by their nearest neighbours")


def play_a_night(first_commit: str) -> None:
    best = measure()
    lines = [
        "commit\tval_error\tstatus\tdescription",
        f"{first_commit}\t{best}\tkeep\tbaseline",
    ]
    for iteration in range(1, TRIES + 1):
        brief = json.dumps({"iteration": iteration})
        description = run(sys.executable, "propose.py", stdin=brief)
        edit = commit(description)
        try:
            error = measure()
            status = "keep" if error < best else "discard"
        except subprocess.CalledProcessError:
            error = 0
            status = "crash"
        if status == "keep":
            best = error
        else:
            run("git", "reset", "--hard", "HEAD~1")
        lines.append(f"{edit}\t{error}\t{status}\t{description}")
    Path("results.tsv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--night", action="store_true", help="leave a results.tsv")
    arguments = parser.parse_args()
    if arguments.folder.exists():
        parser.error(f"{arguments.folder} exists already")
    start = make_repository(arguments.folder)
    if arguments.night:
        play_a_night(start)
