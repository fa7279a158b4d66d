"""The trainer's numerical record, on a fixed recipe: `record.py RECORD_JSON`. Any language can write one."""

import hashlib
import json
import math
import sys
from pathlib import Path

import model
from corpus import messages

recipe, data = model.Recipe(rows=60), messages("chat", 60, seed=42)
values = [index for text, _ in data for index in model.features(text, recipe)]
trajectory: list[dict[str, float]] = []
for epochs in range(1, 7):
    weights = model.train(data, recipe._replace(epochs=epochs), seed=42)
    scores = model.predict(weights, data, recipe)
    counts = {
        "input_rows": len(data),
        "processed_rows": len(scores),
        "weights": len(weights),
    }
    trajectory.append(
        {
            "log_loss": model.log_loss(scores, data),
            "weight_norm": math.hypot(*weights),
            **counts,
        }
    )
record = {
    "schema": 2,
    "seed": 42,
    "portable_tolerance": {"rtol": 1e-5, "atol": 1e-6},
    "strict_tolerance": {"rtol": 1e-12, "atol": 1e-12},
    "feature_tolerance": {"rtol": 1e-4, "atol": 1e-3},
    "feature": {
        "frames": len(data),
        "values": len(values),
        "mean": sum(values) / len(values),
        "sha256": hashlib.sha256(bytes(str(values), "ascii")).hexdigest(),
    },
    "trajectory": trajectory,
}
Path(sys.argv[1]).write_text(json.dumps(record, indent=2) + "\n")
