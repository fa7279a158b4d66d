"""Writes the trainer's numerical record, which gatedeck compares with golden.json.

    record.py RECORD_JSON

A record is plain JSON, so a program in any language can write one.
"""

import hashlib
import json
import math
import sys
from pathlib import Path

import model
from corpus import Message, messages

# The recipe is fixed, so a loop may tune recipe.json without changing the record. Only
# a change to what the code computes shows up in it.
RECIPE = model.Recipe(rows=60)
SEED = 42
EPOCHS = 6


def feature_stage(data: list[Message]) -> dict[str, object]:
    """A summary of the features, which stands in for all their values."""
    values: list[int] = []
    for message in data:
        values += model.features(message.text, RECIPE)
    return {
        "frames": len(data),
        "values": len(values),
        "mean": sum(values) / len(values),
        "sha256": hashlib.sha256(str(values).encode()).hexdigest(),
    }


def training_pass(data: list[Message], epochs: int) -> dict[str, float]:
    """The state of the model after some epochs."""
    weights = model.train(data, RECIPE._replace(epochs=epochs), SEED)
    scores = model.predict(weights, data, RECIPE)
    return {
        "log_loss": model.log_loss(scores, data),
        "weight_norm": math.hypot(*weights),
        # The invariants in gatedeck.toml check these three counts.
        "input_rows": len(data),
        "processed_rows": len(scores),
        "weights": len(weights),
    }


def main(record_path: Path) -> None:
    data = messages("chat", RECIPE.rows, SEED)
    record = {
        "schema": 2,
        "seed": SEED,
        "portable_tolerance": {"rtol": 1e-5, "atol": 1e-6},
        "strict_tolerance": {"rtol": 1e-12, "atol": 1e-12},
        "feature_tolerance": {"rtol": 1e-4, "atol": 1e-3},
        "feature": feature_stage(data),
        "trajectory": [training_pass(data, epochs) for epochs in range(1, EPOCHS + 1)],
    }
    record_path.write_text(json.dumps(record, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
