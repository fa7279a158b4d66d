"""Ranking rungs against what knowing nothing would score."""

import re

import pytest
from gatedeck.core.evaluation.chance import chance_level, rank_rungs
from helpers import REAL, Space, needs_real
from predictions import ladder, put, rows_of, table

# Every third row of a slice is positive.
PREVALENCE = 1 / 3


def evaluated(space, **skills):
    """The results of rungs with these skills, of two runs each."""
    space.write("gatedeck.toml", '[evaluation]\nood_slices = ["far", "benign"]\n')
    for rung, skill in skills.items():
        for seed in (1, 2):
            rows = rows_of(rung, abs(skill), seed=seed)
            if skill < 0:
                for row in rows:
                    row["predicted_proba_class1"] = 1 - row["predicted_proba_class1"]
            put(space, f"{rung}-{seed}.csv", rows)
    assert space.run("eval", "run", "--resamples", 100).code == 0
    return space.status().evaluation


def standings(ranking):
    return [(each.rung, each.standing) for each in ranking.rungs]


def test_the_chance_level_of_each_metric(space):
    results = evaluated(space, strong=3)
    assert chance_level(results, "far", "auprc") == pytest.approx(PREVALENCE)
    assert chance_level(results, "far", "brier") == pytest.approx(2 / 9)
    assert chance_level(results, "far", "auroc") == 0.5
    assert chance_level(results, "far", "recall_at_fpr_5") == 0.05
    assert chance_level(results, "far", "ece_equal_mass") is None
    assert chance_level(results, "no such slice", "auprc") is None


def test_only_a_whole_interval_above_chance_beats_it(space):
    results = evaluated(space, backwards=-3, faint=0.2, strong=3)
    ranking = rank_rungs(results, "far", "auprc")
    assert standings(ranking) == [
        ("strong", "beats chance"),
        ("faint", "within noise"),
        ("backwards", "below chance"),
    ]
    assert not ranking.none_beats_chance


@pytest.mark.parametrize("metric", ["auroc", "brier"])
def test_a_metric_without_an_interval_goes_by_its_mean_in_its_direction(space, metric):
    ranking = rank_rungs(evaluated(space, backwards=-3, strong=3), "far", metric)
    expected = [("strong", "above chance"), ("backwards", "below chance")]
    assert standings(ranking) == expected


def test_a_metric_without_a_chance_level_gives_no_standing(space):
    ranking = rank_rungs(evaluated(space, strong=3), "far", "ece_equal_mass")
    assert standings(ranking) == [("strong", None)]
    assert not ranking.none_beats_chance


def test_none_beats_chance_when_all_are_below_it_or_within_noise(space):
    results = evaluated(space, backwards=-3, faint=0.2)
    assert rank_rungs(results, "far", "auprc").none_beats_chance


def test_a_slice_of_one_class_ranks_nobody_and_raises_no_alarm(space):
    ranking = rank_rungs(evaluated(space, strong=3), "benign", "auprc")
    assert ranking.rungs == []
    assert not ranking.none_beats_chance


@needs_real
def test_no_rung_of_the_real_project_beats_chance_out_of_distribution():
    results = Space(REAL / "evaluation/prompt-injection").status().evaluation
    ranking = rank_rungs(results, "pooled_ood", "auprc")
    assert ranking.chance == pytest.approx(0.374, abs=0.001)
    assert ranking.none_beats_chance


def test_the_chance_level_stands_beside_every_auprc(space):
    ladder(space)
    output = space.run("eval", "run").out
    assert re.search(r"far +strong +0\.9\d+ +0\.3333", output)
    assert re.search(r"\| 0\.9\d+ \| 0\.3333 \|", space.read("evals/WRITEUP.md"))
    comparison = space.run("eval", "compare", "weak", "strong").out
    assert re.search(r"far +auprc +0\.3333", comparison)
    for name in ("metrics/per_cell", "metrics/per_slice"):
        chance = {
            each["slice_name"]: each["auprc_chance"] for each in table(space, name)
        }
        assert chance["pooled_ood"] == pytest.approx(PREVALENCE / 2)
        assert chance["benign"] is None
