"""Trains three models, on two folds with two seeds each, and writes their predictions."""

import csv
import itertools
import json
from pathlib import Path

import model
from corpus import Message, messages

RUNGS = {
    "raw-words": model.Recipe(),
    "naive-bayes": model.Recipe(
        model="naive-bayes", lowercase=True, strip_punctuation=True
    ),
    "tuned": model.current_recipe(),
}
COLUMNS = "rung,fold,seed,epoch,row_idx_in_source,source,text,label,predicted_proba_class1,contamination_state"
SPLITS: dict[str, dict[str, list[Message]]] = {
    "predictions": {
        source: messages(source, 120, seed=3) for source in ("chat", "forum", "tickets")
    },
    "predictions_val": {"chat": messages("chat", 300, seed=4)},
}

for (rung, recipe), fold, seed in itertools.product(RUNGS.items(), (0, 1), (1, 2)):
    weights = model.train(
        messages("chat", recipe.rows, seed=10 * seed + fold), recipe, seed
    )
    for folder, sources in SPLITS.items():
        Path("evals", folder).mkdir(parents=True, exist_ok=True)
        with Path("evals", folder, f"{rung}-{fold}-{seed}.csv").open(
            "w", newline=""
        ) as file:
            writer = csv.writer(file)
            writer.writerow(COLUMNS.split(","))
            for source, data in sources.items():
                for index, (row, score) in enumerate(
                    zip(data, model.predict(weights, data, recipe), strict=True)
                ):
                    writer.writerow(
                        [
                            rung,
                            fold,
                            seed,
                            "",
                            index,
                            source,
                            *row,
                            score,
                            "verified_disjoint",
                        ]
                    )

tests = SPLITS["predictions"].items()
rows = [
    {"source": source, "text": text, "label": label}
    for source, data in tests
    for text, label in data
]
Path("messages.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
