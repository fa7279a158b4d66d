"""Stands in for another tool that drives a loop: it tries edits, and judges them too.

It measures each edit, and commits it if the log loss fell, or else stashes it. For each
try it prints a line of JSON, with what `gatedeck loop record` needs to be told.
"""

import json
import subprocess
import traceback
from pathlib import Path
from typing import Any

import oracle
from propose import RecipeEdit

DOMAIN = "log-loss"
RECIPE = Path("recipe.json")

# For each run, the edits in the order in which they are tried. Some are broken, as an
# agent's would be, and crash the measurement.
RUNS = {
    "tune-optimiser": [
        RecipeEdit("raise the learning rate to 0.15", {"rate": 0.15}),
        RecipeEdit("train for a single epoch", {"epochs": 1}),
        RecipeEdit("train for 3 epochs", {"epochs": 3}),
        RecipeEdit("lower the learning rate to 0.02", {"rate": 0.02}),
        RecipeEdit("train on 180 messages", {"rows": 180}),
        RecipeEdit("add momentum", {"momentum": 0.9}),
        RecipeEdit("raise the learning rate to 0.8", {"rate": 0.8}),
        RecipeEdit("add word pairs", {"bigrams": True}),
        RecipeEdit("train on 220 messages", {"rows": 220}),
        RecipeEdit("shrink the table to 256 buckets", {"buckets": 256}),
        RecipeEdit("raise the learning rate to 50", {"rate": 50}),
        RecipeEdit("lower the learning rate to 0.05", {"rate": 0.05}),
        RecipeEdit("grow the table to 4,096 buckets", {"buckets": 4096}),
        RecipeEdit("train for 5 epochs", {"epochs": 5}),
        RecipeEdit("train on 260 messages", {"rows": 260}),
    ],
    "tune-features": [
        RecipeEdit("shrink the table to 512 buckets", {"buckets": 512}),
        RecipeEdit("grow the table to 8,192 buckets", {"buckets": 8192}),
        RecipeEdit("train for 2.5 epochs", {"epochs": 2.5}),
        RecipeEdit("train on 120 messages, for speed", {"rows": 120}),
        RecipeEdit("raise the learning rate to 2", {"rate": 2}),
        RecipeEdit("ignore capitals", {"lowercase": True}),
        RecipeEdit("add word pairs, now in lower case", {"bigrams": True}),
        RecipeEdit("turn hashing off with 0 buckets", {"buckets": 0}),
        RecipeEdit("shrink the table to 128 buckets", {"buckets": 128}),
        RecipeEdit("train on 300 messages", {"rows": 300}),
        RecipeEdit("lower the learning rate to 0.04", {"rate": 0.04}),
        RecipeEdit("raise the learning rate to 0.25", {"rate": 0.25}),
        RecipeEdit("go back to a single epoch", {"epochs": 1}),
        RecipeEdit("shrink the table to 1,024 buckets", {"buckets": 1024}),
        RecipeEdit("train on 340 messages", {"rows": 340}),
    ],
    "tune-data": [
        RecipeEdit("raise the learning rate to 1", {"rate": 1}),
        RecipeEdit("ignore punctuation", {"strip_punctuation": True}),
        RecipeEdit("train on 100 messages, for speed", {"rows": 100}),
        RecipeEdit("train for 2 epochs, for speed", {"epochs": 2}),
        RecipeEdit("train on all the messages", {"rows": "all"}),
        RecipeEdit("lower the learning rate to 0.2", {"rate": 0.2}),
        RecipeEdit("shrink the table to 200 buckets", {"buckets": 200}),
        RecipeEdit("keep capitals after all", {"lowercase": False}),
        RecipeEdit("train on 400 messages", {"rows": 400}),
        RecipeEdit("raise the learning rate to 0.6", {"rate": 0.6}),
        RecipeEdit("train for 8 epochs", {"epochs": 8}),
        RecipeEdit("lower the learning rate to 0.14", {"rate": 0.14}),
        RecipeEdit("lower the learning rate to 0.01", {"rate": 0.01}),
        RecipeEdit("train on 200 messages, for speed", {"rows": 200}),
        RecipeEdit("shrink the table to 400 buckets", {"buckets": 400}),
    ],
}


def git(*arguments: str, stdin: str = "") -> str:
    return subprocess.check_output(["git", *arguments], input=stdin, text=True).strip()


def measure_or_crash() -> float | None:
    """The log loss of the recipe as it stands, or None if measuring it crashes."""
    try:
        return oracle.measure(DOMAIN)["metric_value"]
    except (TypeError, ZeroDivisionError):
        traceback.print_exc()
        return None


def try_edit(edit: RecipeEdit, best: float) -> dict[str, Any]:
    """Make an edit and measure it. It stays only if it beats `best`."""
    unedited = RECIPE.read_text()
    edit.apply(DOMAIN)
    after = measure_or_crash()
    kept = after is not None and after < best
    message = f"tune: {edit.description}"
    if kept:
        git("commit", "--quiet", "--message", message, str(RECIPE))
        commit = git("rev-parse", "HEAD")
    else:
        # This makes a commit of the edit, and moves no branch.
        commit = git("stash", "create", message)
        RECIPE.write_text(unedited)
    return {
        "description": edit.description,
        "commit": commit,
        "before": best,
        "after": after,
        "kept": kept,
    }


def keep_reachable(commits: list[str]) -> None:
    """Give each commit a ref. Git would in time delete it otherwise, diff and all."""
    updates = [f"update refs/rejected/{commit} {commit}\n" for commit in commits]
    git("update-ref", "--stdin", stdin="".join(updates))


def main() -> None:
    rejected: list[str] = []
    best = oracle.measure(DOMAIN)["metric_value"]
    for loop_id, edits in RUNS.items():
        for edit in edits:
            outcome = try_edit(edit, best)
            if outcome["kept"]:
                best = outcome["after"]
            elif outcome["commit"]:  # an edit that changed nothing has none
                rejected.append(outcome["commit"])
            print(json.dumps({"loop_id": loop_id, **outcome}))
    keep_reachable(rejected)


if __name__ == "__main__":
    main()
