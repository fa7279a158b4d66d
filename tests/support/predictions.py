"""Prediction rows and files for the evaluation tests."""

import csv
import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

CONFIG = """\
[evaluation]
ood_slices = ["far", "benign"]
headline_pairs = [["weak", "strong"]]
resamples = 200
"""


def rows_of(
    rung, skill, fold=0, seed=1, size=120, sources=("home", "far", "benign"), start=0
):
    """One run's predictions: `size` rows of each source, numbered from `start`.

    Every third row is positive, except in `benign`. `skill` is the distance between
    the two classes' logits, in standard deviations.
    """
    random = np.random.default_rng([fold, seed, int(skill * 10), start])
    rows = []
    for source in sources:
        for index in range(start, start + size):
            label = int(index % 3 == 0 and source != "benign")
            logit = random.normal(skill * label) - skill / 2
            row = {
                "rung": rung,
                "fold": fold,
                "seed": seed,
                "epoch": None,
                "row_idx_in_source": index,
                "source": source,
                "text": f"# {source}, {index}",
                "label": label,
                "predicted_proba_class1": round(float(1 / (1 + np.exp(-logit))), 3),
                "contamination_state": "verified_disjoint",
            }
            rows.append(row)
    return rows


def encoded(name, rows, **dialect):
    """The rows in the format that the file `name` suggests. `dialect` is for CSV."""
    if name.endswith(".parquet"):
        sink = pa.BufferOutputStream()
        pq.write_table(pa.Table.from_pylist(rows), sink)
        return sink.getvalue().to_pybytes()
    if name.endswith(".jsonl"):
        return "".join(json.dumps(row) + "\n" for row in rows)
    dialect.setdefault("lineterminator", "\n")
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def put(space, name, rows, folder="predictions"):
    space.write(f"evals/{folder}/{name}", encoded(name, rows))


def _put_rung(space, rung, skill, suffix):
    for fold, seed in ((0, 1), (0, 2), (1, 1), (1, 2)):
        stem = f"{skill}-{fold}-{seed}"
        put(space, f"{stem}.{suffix}", rows_of(rung, skill, fold, seed))
        validation = rows_of(rung, skill, fold, seed, sources=["home"], start=500)
        put(space, f"{stem}.jsonl", validation, "predictions_val")


def ladder(space, names=("weak", "strong")):
    """Fill a workspace with a weak rung and a strong one, of four runs each."""
    weak, strong = names
    space.write("gatedeck.toml", CONFIG)
    _put_rung(space, weak, skill=0.5, suffix="csv")
    _put_rung(space, strong, skill=3, suffix="parquet")
    return space


def table(space, name):
    """The rows of `evals/NAME.parquet`."""
    return pq.read_table(space.root / "evals" / f"{name}.parquet").to_pylist()
