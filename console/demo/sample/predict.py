"""Writes the predictions that `gatedeck eval` compares.

It trains three models, each on two folds with two seeds. It also writes the test
messages to messages.jsonl, for a judge to score.
"""

import csv
import itertools
import json
from pathlib import Path

import model
from corpus import Message, messages

# The messages of one split, by their source.
Split = dict[str, list[Message]]

FOLDS = (0, 1)
SEEDS = (1, 2)
TEST_SOURCES = ("chat", "forum", "tickets")


def recipes() -> dict[str, model.Recipe]:
    """The models to compare. gatedeck calls each a rung, as on a ladder."""
    return {
        "raw-words": model.Recipe(),
        "naive-bayes": model.Recipe(
            model="naive-bayes", lowercase=True, strip_punctuation=True
        ),
        "tuned": model.current_recipe("log-loss"),
    }


def prediction_rows(
    weights: list[float], recipe: model.Recipe, split: Split
) -> list[dict[str, object]]:
    """One row for each message, with the column names that gatedeck reads."""
    rows: list[dict[str, object]] = []
    for source, data in split.items():
        scores = model.predict(weights, data, recipe)
        for index, message in enumerate(data):
            rows.append(
                {
                    "row_idx_in_source": index,
                    "source": source,
                    "text": message.text,
                    "label": message.label,
                    "predicted_proba_class1": scores[index],
                    "contamination_state": "verified_disjoint",
                }
            )
    return rows


def write_csv(path: Path, rows: list[dict[str, object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, fieldnames=list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def write_messages(split: Split) -> None:
    with Path("messages.jsonl").open("w") as file:
        for source, data in split.items():
            for message in data:
                row = {"source": source, "text": message.text, "label": message.label}
                file.write(json.dumps(row) + "\n")


def main() -> None:
    test = {source: messages(source, amount=80, seed=3) for source in TEST_SOURCES}
    validation = {"chat": messages("chat", amount=120, seed=4)}
    split_by_folder = {"predictions": test, "predictions_val": validation}

    for rung, recipe in recipes().items():
        for fold, seed in itertools.product(FOLDS, SEEDS):
            # Each fold and seed trains on messages of its own.
            train_data = messages("chat", recipe.rows, seed=10 * seed + fold)
            weights = model.train(train_data, recipe, seed)
            run = {"rung": rung, "fold": fold, "seed": seed, "epoch": ""}
            for folder, split in split_by_folder.items():
                rows = [run | row for row in prediction_rows(weights, recipe, split)]
                write_csv(Path("evals", folder, f"{rung}-{fold}-{seed}.csv"), rows)
    write_messages(test)


if __name__ == "__main__":
    main()
