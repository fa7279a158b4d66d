"""A random search on the hardest messages. It keeps its own log, results.tsv.

It knows nothing of gatedeck, which finds the log and shows it as a loop.
"""

import random
from pathlib import Path
from typing import Any

import model
from corpus import messages

TRIES = 24
CHOICES: dict[str, list[Any]] = {
    "lowercase": [False, True],
    "strip_punctuation": [False, True],
    "buckets": [64, 256, 1024, 4096],
    "rows": [50, 100, 150, 200, 300],
    "epochs": [1, 2, 3],
    "rate": [0.02, 0.05, 0.1, 0.2, 0.5],
}
HEADER = [
    "# metric: accuracy",
    "# direction: higher",
    "accuracy\tlog_loss\tstatus\tdescription",
]


def measure(recipe: model.Recipe) -> tuple[float, float]:
    """A recipe's accuracy and log loss."""
    train_data = messages("tickets", recipe.rows, seed=5)
    test_data = messages("tickets", 200, seed=6)
    weights = model.train(train_data, recipe, seed=1)
    scores = model.predict(weights, test_data, recipe)
    return model.accuracy(scores, test_data), model.log_loss(scores, test_data)


def neighbours(recipe: model.Recipe) -> dict[model.Recipe, str]:
    """The recipes that differ in one setting, each with a description of the change."""
    descriptions: dict[model.Recipe, str] = {}
    for name, values in CHOICES.items():
        old = getattr(recipe, name)
        for new in values:
            if new != old:
                changed = recipe._replace(**{name: new})
                descriptions[changed] = f"change {name} from {old} to {new}"
    return descriptions


def main() -> None:
    rng = random.Random(1)
    lines = list(HEADER)
    best_accuracy = 0.0
    candidates = {model.Recipe(): "baseline"}
    tried: set[model.Recipe] = set()
    while len(tried) < TRIES:
        untried = [recipe for recipe in candidates if recipe not in tried]
        if not untried:
            break
        recipe = rng.choice(untried)
        description = candidates[recipe]
        tried.add(recipe)
        accuracy, loss = measure(recipe)
        status = "discard"
        if accuracy > best_accuracy:
            status = "keep"
            best_accuracy = accuracy
            candidates = neighbours(recipe)
        lines.append(f"{accuracy:.4f}\t{loss:.4f}\t{status}\t{description}")
    Path("results.tsv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
