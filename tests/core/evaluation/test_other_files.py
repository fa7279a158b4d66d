"""Every file under evals/ is read or named."""

import pytest
from helpers import REAL, Space, needs_real
from predictions import encoded, ladder
from terminal import console

CELL = {
    "rung": "theirs",
    "fold": -1,
    "seed": -1,
    "slice_name": "far",
    "n_rows": 10,
    "n_positive": 4,
    "n_negative": 6,
    "auprc": 0.5,
    "auroc": 0.6,
}
MARGINAL = {
    "rung": "theirs",
    "slice_name": "far",
    "metric": "AUPRC",
    "point_estimate": 0.5,
    "ci_lo": 0.3,
    "ci_hi": 0.7,
}


def put_table(space, name, *rows):
    space.write(f"evals/{name}", encoded(name, list(rows)))


def evaluation(space):
    return space.run("status", "--json").json["evaluation"]


async def test_a_file_that_is_not_read_is_named_everywhere(space):
    unread = [
        "evals/.old/",
        "evals/metrics/summary.csv",
        "evals/notes.txt",
        "evals/predictions/.hidden.csv",
        "evals/predictions/a/b/c/d/e/deep.csv",
        "evals/predictions/scores.xlsx",
    ]
    for name in [*unread[1:], "evals/.old/x", "evals/.gitkeep"]:
        space.write(name, "a,b\n1,2\n")
    result = ladder(space).run("eval", "run", "--json")
    assert result.json["unread"] == unread
    assert evaluation(space)["unread"] == unread
    for text in (result.err, space.read("evals/WRITEUP.md"), space.run("status").out):
        assert "evals/metrics/summary.csv" in text
    async with console(space.root) as terminal:
        await terminal.press("5", "[", then="evals/notes.txt")


def test_a_crowded_or_linked_folder_is_named_in_place_of_its_files(space):
    for number in range(201):
        space.write(f"evals/transcripts/{number}.txt", "")
    (space.root / "evals/again").symlink_to(".")
    assert evaluation(space)["unread"] == ["evals/again/", "evals/transcripts/"]


@pytest.mark.parametrize("suffix", ["parquet", "csv", "jsonl"])
def test_further_metrics_and_intervals_are_known_by_their_columns(space, suffix):
    put_table(space, f"metrics/ablation.{suffix}", CELL)
    put_table(space, f"bootstrap/single.{suffix}", MARGINAL)
    (summary,) = space.status().evaluation.summaries
    assert (summary.auprc_mean, summary.auprc_chance) == (0.5, 0.4)
    assert (summary.auprc_ci_lo, summary.auprc_ci_hi) == (0.3, 0.7)
    assert summary.n_positive_left_out is None
    assert evaluation(space)["unread"] == []
    assert space.run("sql", "FROM eval_marginals", "--json").json[0]["ci_hi"] == 0.7


def test_a_spreadsheets_export_of_metrics_is_read(space):
    export = encoded("a.csv", [CELL], delimiter=";").replace(";0.", ";0,")
    space.write("evals/metrics/a.csv", export)
    assert space.status().evaluation.summaries[0].auprc_mean == 0.5


def test_a_copy_of_a_run_is_counted_once(space):
    put_table(space, "metrics/per_cell.parquet", CELL)
    put_table(space, "metrics/per_cell_old.csv", CELL | {"auprc": 0.9})
    (summary,) = space.status().evaluation.summaries
    assert summary.auprc_mean == 0.5
    assert evaluation(space)["other_files"][0]["superseded"] == 1


def test_another_tools_figures_never_mix_with_those_computed_here(space):
    ladder(space).run("eval", "run")
    before = space.status().evaluation.summaries
    put_table(space, "metrics/old.csv", CELL | {"rung": "weak"})
    assert space.status().evaluation.summaries == before


def test_a_bad_row_or_file_is_named_and_hides_nothing(space):
    put_table(space, "metrics/a.csv", CELL, CELL | {"seed": 2, "auprc": 7})
    space.write("evals/metrics/b.parquet", "broken")
    status = space.status()
    places = [problem.place for problem in status.problems]
    assert places == ["evals/metrics/a.csv:3", "evals/metrics/b.parquet"]
    assert status.evaluation.rungs == ["theirs"]


@needs_real
async def test_the_real_projects_further_files_are_shown():
    space = Space(REAL / "evaluation/prompt-injection")
    found = evaluation(space)
    assert [table["records"] for table in found["other_files"]] == [60, 6]
    assert "deberta_v3_base_head_truncation" in found["rungs"]
    assert found["unread"] == [
        "evals/audit/mde_per_cell.parquet",
        "evals/bootstrap/paired_cells_seed2.parquet",
    ]
    # Those of the trained rungs stack twelve runs, and must not decide a standing.
    summaries = space.status().evaluation.summaries
    with_interval = {each.rung for each in summaries if each.auprc_ci_lo}
    assert with_interval == {"protectai-v1", "protectai-v2"}
    async with console(space.root, (120, 60), read_only=True) as terminal:
        await terminal.press("5", then="0.5203 to 0.5804")
        await terminal.sees("pools 12 runs")
