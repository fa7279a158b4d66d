"""Prediction rows and files for the evaluation tests."""

import csv
import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

CONFIG = '[evaluation]\nood_slices = ["far", "benign"]\nheadline_pairs = [["weak", "strong"]]\nresamples = 200\n'


def rows_of(
    rung, skill, fold=0, seed=1, size=120, sources=("home", "far", "benign"), start=0
):
    random, rows = np.random.default_rng([fold, seed, int(skill * 10), start]), []
    for source in sources:
        for index in range(start, start + size):
            label = int(index % 3 == 0 and source != "benign")
            score = round(
                float(1 / (1 + np.exp(skill / 2 - random.normal(skill * label)))), 3
            )
            keys = {
                "rung": rung,
                "fold": fold,
                "seed": seed,
                "epoch": None,
                "row_idx_in_source": index,
            }
            rows.append(
                keys
                | {
                    "source": source,
                    "text": f"# {source}, {index}",
                    "label": label,
                    "predicted_proba_class1": score,
                }
                | {"contamination_state": "verified_disjoint"}
            )
    return rows


def encoded(name, rows, **dialect):
    if name.endswith(".parquet"):
        sink = pa.BufferOutputStream()
        pq.write_table(pa.Table.from_pylist(rows), sink)
        return sink.getvalue().to_pybytes()
    if name.endswith(".jsonl"):
        return "".join(json.dumps(row) + "\n" for row in rows)
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **{"lineterminator": "\n", **dialect})
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def put(space, name, rows, folder="predictions"):
    space.write(f"evals/{folder}/{name}", encoded(name, rows))


def ladder(space, names=("weak", "strong")):
    space.write("gatedeck.toml", CONFIG)
    for rung, skill, suffix in zip(names, (0.5, 3), ("csv", "parquet"), strict=True):
        for fold, seed in ((0, 1), (0, 2), (1, 1), (1, 2)):
            put(
                space,
                f"{skill}-{fold}-{seed}.{suffix}",
                rows_of(rung, skill, fold, seed),
            )
            val = rows_of(rung, skill, fold, seed, sources=["home"], start=500)
            put(space, f"{skill}-{fold}-{seed}.jsonl", val, "predictions_val")
    return space


def table(space, name):
    return pq.read_table(space.root / "evals" / f"{name}.parquet").to_pylist()
