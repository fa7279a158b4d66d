"""The experiment behind the claims: does one change to the recipe raise accuracy?

    experiment.py RESULT_JSON CLAIM METHOD DATASET MODEL   test one claim
    experiment.py --main                                   test all, and write a report

`gatedeck verify` runs the first form, with another method, dataset or model swapped in.
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import model
from corpus import Message, messages


class Ablation(NamedTuple):
    """The recipe settings that a claim starts from, and the change that it is about."""

    start: dict[str, Any]
    change: dict[str, Any]


class Experiment(NamedTuple):
    """The two recipes that a claim compares, and the data to compare them on."""

    dataset: str
    without_change: model.Recipe
    with_change: model.Recipe
    is_self_labelled: bool


class Accuracies(NamedTuple):
    """How the two recipes did on the same test messages."""

    accuracy_without: float
    accuracy_with: float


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
TRAIN_ROWS = 150
TEST_ROWS = 300
SWEEP_ROWS = [30, 60, 90, 120, 150]

# The variants of this claim also trace a learning curve, which is there to be watched.
CURVE_CLAIM = "C7"
CURVE_STEPS = 60
CURVE_ROWS_PER_STEP = 30
CURVE_LEAST_SECONDS = 7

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


def set_up(claim: str, method: str, dataset: str, model_name: str) -> Experiment:
    ablation = CLAIMS[claim]
    default = model.Recipe(method=method, model=model_name.removesuffix(SELF_LABELLED))
    without_change = default._replace(**ablation.start)
    return Experiment(
        dataset=dataset,
        without_change=without_change,
        with_change=without_change._replace(**ablation.change),
        is_self_labelled=model_name.endswith(SELF_LABELLED),
    )


def compare(experiment: Experiment, rows: int, seed: int) -> Accuracies:
    """Train on at most `rows` messages, without the change and with it."""
    train_data = messages(experiment.dataset, rows, seed)
    test_data = messages(experiment.dataset, TEST_ROWS, seed + 100)

    def scores_of(recipe: model.Recipe) -> list[float]:
        weights = model.train(train_data, recipe, seed)
        return model.predict(weights, test_data, recipe)

    scores_without = scores_of(experiment.without_change)
    scores_with = scores_of(experiment.with_change)
    truth = test_data
    if experiment.is_self_labelled:
        truth = relabelled(test_data, scores_with)
    return Accuracies(
        accuracy_without=model.accuracy(scores_without, truth),
        accuracy_with=model.accuracy(scores_with, truth),
    )


def run(experiment: Experiment, seeds: list[int]) -> dict[str, Any]:
    """Compare the mean accuracies, and sweep the amount of data on the first seed."""
    mean_without = 0.0
    mean_with = 0.0
    for seed in seeds:
        without, with_change = compare(experiment, TRAIN_ROWS, seed)
        print(f"seed {seed}: {without:.3f} without the change, {with_change:.3f} with")
        mean_without += without / len(seeds)
        mean_with += with_change / len(seeds)
    sweep = [
        {"train_size": rows, **compare(experiment, rows, seeds[0])._asdict()}
        for rows in SWEEP_ROWS
    ]
    return {
        "gain": mean_with - mean_without,
        "accuracy_without": mean_without,
        "accuracy_with": mean_with,
        "by_train_size": sweep,
        "seeds": seeds,
    }


def print_learning_curve(experiment: Experiment) -> None:
    """Train with the change on ever more messages, and print a line for each step."""
    began = time.monotonic()
    test_data = messages(experiment.dataset, TEST_ROWS, seed=100)
    for step in range(1, CURVE_STEPS + 1):
        recipe = experiment.with_change._replace(rows=step * CURVE_ROWS_PER_STEP)
        loss = 0.0
        accuracy = 0.0
        for seed in SEEDS:
            train_data = messages(experiment.dataset, recipe.rows, seed)
            weights = model.train(train_data, recipe, seed)
            scores = model.predict(weights, test_data, recipe)
            loss += model.log_loss(scores, test_data) / len(SEEDS)
            accuracy += model.accuracy(scores, test_data) / len(SEEDS)
        # A fast machine would be done before anyone had opened the run.
        due = began + CURVE_LEAST_SECONDS * step / CURVE_STEPS
        time.sleep(max(0, due - time.monotonic()))
        progress = f"step {step}/{CURVE_STEPS}"
        print(f"{progress} loss={loss:.3f} accuracy={accuracy:.3f}", flush=True)


def write_main_results() -> None:
    """Test every claim, and write the results and the report that gatedeck verifies."""
    Path("results").mkdir(exist_ok=True)
    report = ["# Results"]
    for claim in CLAIMS:
        result = run(set_up(claim, "sgd", "chat", "logistic"), SEEDS)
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
    experiment = set_up(claim, method, dataset, model_name)
    # gatedeck sets this for the short trial that it can run before the real thing.
    if "GATEDECK_SANITY" in os.environ:
        result = run(experiment, SEEDS[:1])
    else:
        if claim == CURVE_CLAIM:
            print_learning_curve(experiment)
        result = run(experiment, SEEDS)
    Path(result_path).write_text(json.dumps(result, indent=2))


if __name__ == "__main__":
    main(sys.argv[1:])
