"""`gatedeck eval run`, from files to records."""

import os
import random

import pytest
from gatedeck.core.evaluation.models import TABLES
from gatedeck.store.index import Index
from helpers import HOSTILE, REAL, Space, needs_real
from predictions import CONFIG, encoded, ladder, put, rows_of, table
from sklearn.metrics import average_precision_score
from terminal import console


def outputs(space):
    return {path: (space.root / path).read_bytes() for path, _ in TABLES.values()}


def test_every_record_type_is_written_and_reads_back(space):
    result = ladder(space).run("eval", "run", "--json")
    assert result.json["records"] | {"reliability": 0} == {
        **{
            "metrics": 40,
            "slices": 10,
            "operating_points": 16,
            "calibration": 24,
            "reachability": 8,
        },
        **{"pairs": 8, "cross_fold": 16, "reliability": 0},
    }
    assert "100%" in result.err and not space.status().problems
    assert (
        space.run("status", "--json").json["evaluation"]["records"]
        == result.json["records"]
    )
    cells = {
        (c["rung"], c["fold"], c["seed"], c["slice_name"]): c
        for c in table(space, "metrics/per_cell")
    }
    pooled = [row for row in rows_of("weak", 0.5) if row["source"] != "home"]
    expected = average_precision_score(
        [r["label"] for r in pooled], [r["predicted_proba_class1"] for r in pooled]
    )
    assert cells["weak", 0, 1, "pooled_ood"]["auprc"] == pytest.approx(
        expected, abs=1e-12
    )
    assert cells["weak", 0, 1, "pooled_ood"]["recall_at_fpr_0_1_volatile"] is True
    assert cells["weak", 0, 1, "far"]["recall_at_fpr_0_1"] is None
    assert cells["strong", 0, 1, "pooled_ood"]["recall_at_fpr_5_volatile"] is False
    benign = cells["weak", 0, 1, "benign"]
    assert (
        benign["auroc"] is None
        and "one class" in benign["reason"]
        and benign["brier"]
        and benign["fpr_at_half"]
    )
    assert {
        "what": "strong against weak on benign",
        "reason": "one class only",
    } in result.json["skipped"]
    assert (
        space.load("evals/audit/verification_reachability.json")["weak"]["fold-1"][
            "seed-2"
        ]["target_recall"]
        == 0.99
    )
    assert all(
        cell["rung_a"] == "strong" and cell["ci_hi"] < 0
        for cell in table(space, "bootstrap/paired_cells")
    )
    assert "This family has 8 comparisons" in space.read("evals/WRITEUP.md")
    assert all(
        c["better"] == "strong" and c["ci_lo"] > 0
        for c in space.run("eval", "compare", "weak", "strong", "--json").json
    )
    assert space.run("eval", "compare", "weak", "other").code == 2


def test_the_index_has_each_record_under_its_own_field_names(space):
    ladder(space).run("eval", "run")
    index = Index(space.workspace)
    for name, records in vars(index.load().evaluation.battery).items():
        result = index.database.select(f"FROM eval_{name}")
        found = [dict(zip(result.columns, row, strict=True)) for row in result.rows]
        assert sorted(found, key=str) == sorted(
            (record.model_dump() for record in records), key=str
        )


def test_results_ignore_row_order_file_format_and_threads(space, tmp_path):
    rows = rows_of("weak", 0.5) + rows_of("strong", 3)
    space.write("gatedeck.toml", CONFIG)
    put(space, "all.parquet", rows)
    space.run("eval", "run")
    random.Random(1).shuffle(rows)
    other = Space(tmp_path / "other")
    other.write("gatedeck.toml", CONFIG)
    put(other, "z.jsonl", rows[:300])
    text = "Exported scores\r\n\r\n" + encoded(
        "a.csv", rows[300:], delimiter=";", lineterminator="\r\n"
    )
    other.write(
        "evals/predictions/deep/A.CSV",
        text.replace("label", "Label").replace(";0.", ";0,").encode("utf-16"),
    )
    with other.spawn(
        "eval",
        "run",
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    ) as process:
        assert process.wait() == 0
    assert outputs(space) == outputs(other)


@pytest.mark.parametrize("name", ["bad.csv", "bad.jsonl", "bad.parquet"])
@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"predicted_proba_class1": 1.5}, "predicted_proba_class1"),
        ({"predicted_proba_class1": float("nan")}, "predicted_proba_class1"),
        ({"label": 2}, "label"),
        ({"label": None}, "label"),
        ({"contamination_state": "clean"}, "contamination_state"),
        ({"row_idx_in_source": 1}, "duplicate key"),
        ({"label": 1}, "but 0 for first"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written(space, name, change, named):
    put(space, "a.csv", rows_of("first", 1, size=9))
    rows = rows_of("second", 1, size=9)
    rows[4] |= change
    put(space, name, rows)
    before, result = space.contents(), space.run("eval", "run")
    assert (
        result.code == 2
        and f"{name}:{6 if 'csv' in name else 5}:" in result.err
        and named in result.err
    )
    assert space.contents() == before


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("a.csv", lambda text: text.replace("label", "truth"), "no column label"),
        ("a.csv", lambda text: text[:-30], "cells"),
        ("a.csv", lambda text: text.replace('"', ""), "quote a text"),
        ("a.csv", lambda text: text.partition("\n")[0], "no rows"),
        ("a.jsonl", lambda text: text[:-9], "not valid JSON"),
        ("a.parquet", lambda data: data[:-9], "not readable Parquet"),
    ],
)
def test_a_damaged_file_is_never_read_in_part(space, name, spoil, cause):
    space.write(
        f"evals/predictions/{name}", spoil(encoded(name, rows_of("r", 1, size=9)))
    )
    result = space.run("eval", "run")
    assert result.code == 2 and name in result.err and cause in result.err


def test_older_files_epochs_lookalike_names_and_unshared_rows_are_noted(space):
    old = [
        {k: v for k, v in row.items() if k not in ("epoch", "contamination_state")}
        for row in rows_of("a-b", 1)
    ]
    put(space, "named_otherwise.csv", old[10:])
    put(
        space,
        "e.jsonl",
        [
            row | {"epoch": n}
            for n, skill in ((2, 6), (1, 0))
            for row in rows_of("a_b", skill)
        ],
    )
    put(space, "v.csv", rows_of("a_b", 6), "predictions_val")
    result = space.run("eval", "run", "--resamples", 50, "--json").json
    for phrase in (
        "epoch is missing",
        "contamination_state is missing",
        "a-b and a_b",
        "last epoch",
        "both validation",
    ):
        assert any(phrase in note for note in result["notes"]), phrase
    assert any(
        item["what"].startswith("10 rows of a-b against a_b")
        for item in result["skipped"]
    )
    cell = next(
        c for c in table(space, "bootstrap/paired_cells") if c["slice_name"] == "iid"
    )
    assert cell["n_rows"] == 350 and cell["point_estimate_b"] > 0.99


def test_thresholds_come_from_validation_and_useless_ones_are_marked(space):
    put(space, "t.csv", rows_of("r", 1))
    put(
        space,
        "v.csv",
        [row | {"predicted_proba_class1": 0.7} for row in rows_of("r", 1, start=500)],
        "predictions_val",
    )
    space.run("eval", "run", "--resamples", 20)
    detection, verification = table(space, "operating_points/dual_policy")
    assert (
        detection["threshold"],
        detection["target_reachable"],
        detection["achieved_test_recall"],
    ) == (
        None,
        False,
        0,
    )
    assert (
        verification["threshold"],
        verification["degenerate"],
        verification["target_met_on_test"],
    ) == (
        0.7,
        True,
        False,
    )


def test_changed_predictions_and_a_cut_off_write_need_the_operator(space):
    ladder(space).run("eval", "run")
    assert not space.status().attention
    put(space, "new.csv", rows_of("third", 1))
    assert [item.label for item in space.status().attention] == ["STALE"]
    space.write("evals/RUN.json", space.load("evals/RUN.json") | {"complete": False})
    assert [item.label for item in space.status().attention] == ["FAILED"]


def test_another_tools_results_are_kept_and_a_bad_one_hides_nothing(space):
    ladder(space).write("evals/metrics/per_cell.parquet", "theirs")
    assert [problem.path for problem in space.status().problems] == [
        "evals/metrics/per_cell.parquet"
    ]
    space.run("eval", "run")
    assert [
        path.read_text()
        for path in (space.root / "evals/.set-aside").rglob("*.parquet")
    ] == ["theirs"]
    space.write("evals/bootstrap/paired_cells.parquet", "broken")
    assert (
        space.status().evaluation.battery.metrics and len(space.status().problems) == 1
    )


async def test_the_screen_shows_every_pane_and_follows_the_files(space):
    ladder(space, names=(HOSTILE, "strong"))
    async with console(space.root) as terminal:
        await terminal.press("5", then="No results in evals/metrics/")
        await terminal.press("r", then="gatedeck eval run")
        await terminal.press("y", then="disjoint")
        await terminal.sees("[/a/b] [PASS]", "pooled_ood")
        await terminal.press("]", then="strong is better")
        await terminal.press("s", "m", then="AUROC on iid")
        for phrase in ("Reliability", "FPR ≤ 1%", "Soft limit", "skipped"):
            await terminal.press("]", then=phrase)
    assert "\x1b" not in space.read("evals/WRITEUP.md") and "\\| ../up" in space.read(
        "evals/WRITEUP.md"
    )


@needs_real
async def test_another_projects_results_open_as_they_are():
    space = Space(REAL / "evaluation/prompt-injection")
    status = space.run("status", "--json").json
    records = status["evaluation"]["records"]
    assert (
        records["metrics"],
        records["pairs"],
        records["operating_points"],
        status["problems"],
    ) == (114, 40, 72, [])
    assert (status["spend"]["rows"], round(status["spend"]["total_usd"], 2)) == (
        17,
        17.08,
    )
    async with console(space.root, read_only=True) as terminal:
        await terminal.press("5", then="Another tool wrote")
        for phrase in ("frozen_probe is better", "No records", "missed", "$17.08"):
            await terminal.press("]", then=phrase)


def test_a_run_that_skips_hard_rows_or_validates_another_epoch_gains_nothing(space):
    rows = [row | {"epoch": 3} for row in rows_of("a", 1)]
    easy = [
        row for row in rows if abs(row["predicted_proba_class1"] - row["label"]) < 0.6
    ]
    put(
        space,
        "all.csv",
        [
            *rows,
            *(row | {"rung": "b"} for row in rows),
            *(row | {"rung": "b", "seed": 2} for row in easy),
        ],
    )
    put(
        space,
        "v.csv",
        [row | {"epoch": 1} for row in rows_of("a", 1, start=500)],
        "predictions_val",
    )
    skipped = str(space.run("eval", "run", "--resamples", 50, "--json").json["skipped"])
    assert {
        cell["point_estimate_diff"] for cell in table(space, "bootstrap/paired_cells")
    } == {0}
    assert (
        "some runs did not score them" in skipped
        and "last validation epoch is 1" in skipped
    )
