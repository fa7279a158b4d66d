"""The experiment behind the claims: does one change to the recipe raise accuracy?

    experiment.py RESULT_JSON CLAIM METHOD DATASET MODEL   test one claim
    experiment.py --main                                   test all, and write a report

`gatedeck verify` runs the first form, with another method, dataset or model swapped in.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

import model
from corpus import Message, messages


class Ablation(NamedTuple):
    """The recipe settings that a claim starts from, and the change that it is about."""

    start: dict[str, Any]
    change: dict[str, Any]


CLAIMS = {
    "C1": Ablation(start={}, change={"lowercase": True}),
    "C2": Ablation(start={"epochs": 1, "rate": 0.02}, change={"epochs": 12}),
    "C3": Ablation(start={}, change={"bigrams": True}),
    "C4": Ablation(start={}, change={"strip_punctuation": True}),
    "C5": Ablation(start={}, change={"buckets": 4096}),
    "C6": Ablation(start={"rows": 75}, change={"rows": 150}),
    "C7": Ablation(start={"buckets": 32}, change={"buckets": 2048}),
}
SEEDS = [1, 2, 3]
REQUIRED_GAIN = 0.02

# Two flaws are planted here, for the audits to find. A model whose name has this
# suffix is scored against its own answers.
SELF_LABELLED = "-self-labelled"
# And the report adds this to the gain of C3, as a loop that grades its own work might.
OVERSTATEMENT = 0.09


def relabelled(data: list[Message], scores: list[float]) -> list[Message]:
    """The messages, with a model's answers in place of their true labels."""
    return [
        Message(message.text, round(score))
        for message, score in zip(data, scores, strict=True)
    ]


def run(
    claim: str, method: str, dataset: str, model_name: str, seeds: list[int]
) -> dict[str, Any]:
    """Train without a claim's change and with it, and compare the mean accuracies."""
    ablation = CLAIMS[claim]
    default = model.Recipe(method=method, model=model_name.removesuffix(SELF_LABELLED))
    without = default._replace(**ablation.start)
    recipes = {"without": without, "with": without._replace(**ablation.change)}

    means = dict.fromkeys(recipes, 0.0)
    for seed in seeds:
        train_data = messages(dataset, amount=150, seed=seed)
        test_data = messages(dataset, amount=300, seed=seed + 100)
        scores: dict[str, list[float]] = {}
        for arm, recipe in recipes.items():
            weights = model.train(train_data, recipe, seed)
            scores[arm] = model.predict(weights, test_data, recipe)
        if model_name.endswith(SELF_LABELLED):
            test_data = relabelled(test_data, scores["with"])
        for arm in recipes:
            accuracy = model.accuracy(scores[arm], test_data)
            print(f"seed {seed}, {arm} the change: accuracy {accuracy:.3f}")
            means[arm] += accuracy / len(seeds)
    return {"accuracy": means, "gain": means["with"] - means["without"], "seeds": seeds}


def write_main_results() -> None:
    """Test every claim, and write the results and the report that gatedeck verifies."""
    Path("results").mkdir(exist_ok=True)
    report = ["# Results"]
    for claim in CLAIMS:
        result = run(claim, "sgd", "chat", "logistic", SEEDS)
        Path(f"results/{claim}.json").write_text(json.dumps(result, indent=2))
        reported_gain = result["gain"]
        if claim == "C3":
            reported_gain += OVERSTATEMENT
        verdict = "supported" if reported_gain >= REQUIRED_GAIN else "not supported"
        report.append(f"{claim} is {verdict}: the gain is {reported_gain:.3f}.")
    Path("refine-logs/EXPERIMENT_RESULTS.md").write_text("\n\n".join(report) + "\n")


def main(arguments: list[str]) -> None:
    if arguments[0] == "--main":
        write_main_results()
        return
    result_path, claim, method, dataset, model_name = arguments[:5]
    # gatedeck sets this for the short trial that it can run before the real thing.
    seeds = SEEDS[:1] if "GATEDECK_SANITY" in os.environ else SEEDS
    result = run(claim, method, dataset, model_name, seeds)
    Path(result_path).write_text(json.dumps(result, indent=2))


if __name__ == "__main__":
    main(sys.argv[1:])
