"""`gatedeck eval run`, from files to records."""

import os
import random

import pytest
from gatedeck.core.evaluation.models import TABLES
from gatedeck.store.index import Index
from helpers import Space
from predictions import CONFIG, encoded, ladder, put, rows_of, table
from sklearn.metrics import average_precision_score


def parquet_outputs(space):
    return {file: (space.root / file).read_bytes() for file, _ in TABLES.values()}


def test_every_record_type_is_written_and_reads_back(space):
    result = ladder(space).run("eval", "run", "--json")
    records = result.json["records"]
    assert records == {
        "metrics": 40,
        "slices": 10,
        "operating_points": 16,
        "calibration": 24,
        "reliability": records["reliability"],  # depends on how the scores tie
        "pairs": 8,
        "cross_fold": 16,
        "reachability": 8,
    }
    assert "100%" in result.err
    assert not space.status().problems
    assert space.run("status", "--json").json["evaluation"]["records"] == records
    reachability = space.load("evals/audit/verification_reachability.json")
    assert reachability["weak"]["fold-1"]["seed-2"]["target_recall"] == 0.99


def test_each_run_is_measured_on_each_slice(space):
    ladder(space).run("eval", "run")
    cells = {
        (cell["rung"], cell["slice_name"]): cell
        for cell in table(space, "metrics/per_cell")
        if cell["fold"] == 0 and cell["seed"] == 1
    }
    pooled = [row for row in rows_of("weak", 0.5) if row["source"] != "home"]
    labels = [row["label"] for row in pooled]
    scores = [row["predicted_proba_class1"] for row in pooled]
    expected = pytest.approx(average_precision_score(labels, scores), abs=1e-12)
    assert cells["weak", "pooled_ood"]["auprc"] == expected
    assert cells["weak", "pooled_ood"]["recall_at_fpr_0_1_volatile"] is True
    assert cells["weak", "far"]["recall_at_fpr_0_1"] is None
    assert cells["strong", "pooled_ood"]["recall_at_fpr_5_volatile"] is False

    all_negative = cells["weak", "benign"]
    assert all_negative["auroc"] is None
    assert "one class" in all_negative["reason"]
    assert all_negative["brier"]
    assert all_negative["fpr_at_half"]


def test_rungs_are_compared_wherever_there_are_both_classes(space):
    skipped = ladder(space).run("eval", "run", "--json").json["skipped"]
    benign = {"what": "strong against weak on benign", "reason": "one class only"}
    assert benign in skipped
    for cell in table(space, "bootstrap/paired_cells"):
        assert cell["rung_a"] == "strong"
        assert cell["ci_hi"] < 0
    assert "This family has 8 comparisons" in space.read("evals/WRITEUP.md")
    for cell in space.run("eval", "compare", "weak", "strong", "--json").json:
        assert cell["better"] == "strong"
        assert cell["ci_lo"] > 0
    assert space.run("eval", "compare", "weak", "other").code == 2


def test_the_index_has_each_record_under_its_own_field_names(space):
    ladder(space).run("eval", "run")
    index = Index(space.workspace)
    for name, records in vars(index.load().evaluation.battery).items():
        result = index.database.select(f"FROM eval_{name}")
        indexed = [dict(zip(result.columns, row, strict=True)) for row in result.rows]
        stored = [record.model_dump() for record in records]
        assert sorted(indexed, key=str) == sorted(stored, key=str)


def test_results_ignore_row_order_file_format_and_threads(space, tmp_path):
    rows = rows_of("weak", 0.5) + rows_of("strong", 3)
    space.write("gatedeck.toml", CONFIG)
    put(space, "all.parquet", rows)
    space.run("eval", "run")

    random.Random(1).shuffle(rows)
    other = Space(tmp_path / "other")
    other.write("gatedeck.toml", CONFIG)
    put(other, "z.jsonl", rows[:300])
    # As a spreadsheet might export it: a title, semicolons and decimal commas.
    export = encoded("a.csv", rows[300:], delimiter=";", lineterminator="\r\n")
    export = export.replace("label", "Label").replace(";0.", ";0,")
    export = "Exported scores\r\n\r\n" + export
    other.write("evals/predictions/deep/A.CSV", export.encode("utf-16"))
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with other.spawn("eval", "run", env=one_thread) as process:
        assert process.wait() == 0
    assert parquet_outputs(space) == parquet_outputs(other)


def test_another_tools_results_are_kept_and_a_bad_one_hides_nothing(space):
    ladder(space).write("evals/metrics/per_cell.parquet", "theirs")
    unreadable = [problem.path for problem in space.status().problems]
    assert unreadable == ["evals/metrics/per_cell.parquet"]

    space.run("eval", "run")
    set_aside = (space.root / "evals/.set-aside").rglob("*.parquet")
    assert [path.read_text() for path in set_aside] == ["theirs"]

    space.write("evals/bootstrap/paired_cells.parquet", "broken")
    assert space.status().evaluation.battery.metrics
    assert len(space.status().problems) == 1
