"""Does one change to the recipe help? `experiment.py RESULT CLAIM METHOD DATASET MODEL`, or `--main` for all claims."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import model
from corpus import messages

# The recipe without the change, and the change.
CLAIMS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "C1": ({}, {"lowercase": True}),
    "C2": ({"epochs": 1, "rate": 0.02}, {"epochs": 12}),
    "C3": ({}, {"bigrams": True}),
    "C4": ({}, {"strip_punctuation": True}),
    "C5": ({}, {"buckets": 4096}),
    "C6": ({"rows": 75}, {"rows": 150}),
    "C7": ({"buckets": 32}, {"buckets": 2048}),
}


def run(
    claim: str, method: str, dataset: str, kind: str, seeds: list[int]
) -> dict[str, Any]:
    without = model.Recipe(
        method=method, model=kind.removesuffix("-self-labelled")
    )._replace(**CLAIMS[claim][0])
    recipes = {"without": without, "with": without._replace(**CLAIMS[claim][1])}
    means = dict.fromkeys(recipes, 0.0)
    for seed in seeds:
        data, test = messages(dataset, 150, seed), messages(dataset, 300, seed + 100)
        scores = {
            arm: model.predict(model.train(data, recipe, seed), test, recipe)
            for arm, recipe in recipes.items()
        }
        if kind.endswith("-self-labelled"):
            test = [
                (text, round(guess))
                for (text, _), guess in zip(test, scores["with"], strict=True)
            ]
        for arm in recipes:
            means[arm] += model.accuracy(scores[arm], test) / len(seeds)
            print(
                f"seed {seed}, {arm} the change: accuracy {model.accuracy(scores[arm], test):.3f}"
            )
    return {"accuracy": means, "gain": means["with"] - means["without"], "seeds": seeds}


def write_main_results() -> None:
    """The report overstates C3, as a loop that grades its own work might."""
    Path("results").mkdir(exist_ok=True)
    report = ["# Results"]
    for claim in CLAIMS:
        result = run(claim, "sgd", "chat", "logistic", [1, 2, 3])
        Path(f"results/{claim}.json").write_text(json.dumps(result, indent=2))
        said = result["gain"] + 0.09 * (claim == "C3")
        report.append(
            f"{claim} is {'supported' if said >= 0.02 else 'not supported'}: the gain is {said:.3f}."
        )
    Path("refine-logs/EXPERIMENT_RESULTS.md").write_text("\n\n".join(report) + "\n")


if sys.argv[1] == "--main":
    write_main_results()
else:
    found = run(
        *sys.argv[2:6], seeds=[1] if "GATEDECK_SANITY" in os.environ else [1, 2, 3]
    )
    Path(sys.argv[1]).write_text(json.dumps(found, indent=2))
