"""Stored results, as `status` and the console show them."""

import pytest
from helpers import HOSTILE, REAL, Space, needs_real
from predictions import ladder, put, rows_of, table
from terminal import console


def attention_labels(space):
    return [item.label for item in space.status().attention]


def test_changed_predictions_and_a_cut_off_write_need_the_operator(space):
    ladder(space).run("eval", "run")
    assert attention_labels(space) == []
    put(space, "new.csv", rows_of("third", 1))
    assert attention_labels(space) == ["STALE"]
    space.write("evals/RUN.json", space.load("evals/RUN.json") | {"complete": False})
    assert attention_labels(space) == ["FAILED"]


@pytest.mark.slow
async def test_the_screen_shows_every_pane_and_follows_the_files(space):
    ladder(space, names=(HOSTILE, "strong"))
    async with console(space.root) as terminal:
        await terminal.press("5", then="No results in evals/metrics/")
        await terminal.press("s", then="gatedeck eval run")
        await terminal.press("ctrl+y", then="disjoint")
        await terminal.sees("[/a/b] [PASS]", "pooled_ood")
        await terminal.press("]", then="strong is better")
        await terminal.press("v", "f", then="AUROC on iid")
        for phrase in ("Reliability", "FPR ≤ 1%", "Soft limit", "skipped"):
            await terminal.press("]", then=phrase)
    writeup = space.read("evals/WRITEUP.md")
    assert "\x1b" not in writeup
    assert "\\| ../up" in writeup


@needs_real
async def test_another_projects_results_open_as_they_are():
    space = Space(REAL / "evaluation/prompt-injection")
    status = space.run("status", "--json").json
    records = status["evaluation"]["records"]
    assert records["metrics"] == 114
    assert records["pairs"] == 40
    assert records["operating_points"] == 72
    assert status["problems"] == []
    assert status["spend"]["rows"] == 17
    assert round(status["spend"]["total_usd"], 2) == 17.08
    async with console(space.root, read_only=True) as terminal:
        await terminal.press("5", then="Another tool wrote")
        for phrase in ("frozen_probe is better", "No records", "missed", "$17.08"):
            await terminal.press("]", then=phrase)


def test_intervals_that_an_older_release_took_over_every_seed_are_warned_of(space):
    ladder(space).run("eval", "run")
    assert "| 2 folds |" in space.read("evals/WRITEUP.md")
    assert not space.status().evaluation.warning

    records = table(space, "audit/cross_fold_ci_audit")
    for record in records:
        del record["cv_clt_over"]
    put(space, "cross_fold_ci_audit.parquet", records, "audit")
    assert "too narrow" in space.status().evaluation.warning
