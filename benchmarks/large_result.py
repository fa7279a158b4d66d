"""A result.json of 30 MB, through a verification and in the view of raw metrics."""

import json
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from measure import (
    Figure,
    alternating,
    gatedeck,
    python,
    ratio,
    reported,
    terminal,
    timed,
)

_ITEMS = 200_000
_JSON_LOAD = """
import json, sys, time
began = time.perf_counter()
with open(sys.argv[1]) as handle:
    result = json.load(handle)
print(time.perf_counter() - began)
"""
_PLAN = """## Claim-to-Milestone Map

| Claim | Tests | Required milestones | Pass criterion |
|---|---|---|---|
| C1 | The trick helps | M1 | gain >= 0.02 |
"""
# Copying its result takes no time, so what is measured is gatedeck's.
_EXPERIMENT = """
import shutil, sys
result, model = sys.argv[1:]
shutil.copy(f"../{model}.json", result)
"""
_SETTINGS = """
[verify]
command = ["{python}", "-S", "experiment.py", "{result}", "{model}"]
parameters = {model = "small"}
inputs = ["experiment.py"]
results = "main.json"
ground_truth = "dataset"
dimensions = ["model"]

[[verify.swaps]]
dimension = "model"
name = "large"
"""


def _write_result(path: Path) -> None:
    """The metrics, and a record for each item that was scored."""
    chance = random.Random(0)
    items = [
        {
            "id": f"item-{number}",
            "label": chance.randrange(10),
            "prediction": chance.randrange(10),
            "loss": chance.random(),
            "logits": [chance.random() for _ in range(3)],
        }
        for number in range(_ITEMS)
    ]
    path.write_text(json.dumps({"metrics": {"gain": 0.0734}, "items": items}))


def with_study(root: Path) -> Path:
    """One claim, whose one variant copies large.json from the folder above."""
    files = {
        "refine-logs/EXPERIMENT_PLAN.md": _PLAN,
        "refine-logs/EXPERIMENT_RESULTS.md": "C1 is supported: the gain is 0.05.\n",
        "main.json": json.dumps({"metrics": {"gain": 0.0501}}),
        "experiment.py": _EXPERIMENT,
        "gatedeck.toml": _SETTINGS,
    }
    (root / "refine-logs").mkdir(parents=True)
    for name, text in files.items():
        (root / name).write_text(text)
    return root


def result(folder: Path) -> Iterator[Figure]:
    _write_result(folder / "large.json")
    root = folder / "study"

    def verify() -> float:
        shutil.rmtree(root, ignore_errors=True)
        return timed(gatedeck(with_study(root), "verify", "--auto-deploy"))

    def view() -> float:
        with terminal(gatedeck(root)) as console:
            console.shows("C1")
            console.press("4").shows("PASS")
            console.settles()
            return console.press("m").shows("0.0734")

    def json_load() -> float:
        return reported(python(_JSON_LOAD, folder / "large.json"))

    verifying, viewing, loading = alternating(3, verify, view, json_load)
    yield ratio("a 30 MB result.json through `verify`", verifying, loading, 10)
    yield ratio("the same in the metrics view", viewing, loading, 10)
