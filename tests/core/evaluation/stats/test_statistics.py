"""The public statistics, against scikit-learn, SciPy and their definitions."""

import numpy as np
import pytest
from gatedeck.core.evaluation import api
from gatedeck.core.evaluation.stats import bootstrap, ranking
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from sklearn import metrics
from sklearn.isotonic import IsotonicRegression

tied_scores = st.sampled_from([0, 0.1, 0.25, 0.5, 0.9, 1]) | st.integers(0, 10**6).map(
    lambda n: n / 10**6
)
samples = (
    st.lists(st.tuples(st.integers(0, 1), tied_scores), min_size=2, max_size=80)
    .filter(lambda rows: len({label for label, _ in rows}) == 2)
    .map(
        lambda rows: (
            np.array([r[0] for r in rows]),
            np.array([r[1] for r in rows], dtype=float),
        )
    )
)


def close(value):
    return pytest.approx(value, abs=1e-9, rel=0)


@given(samples)
def test_metrics_agree_with_scikit_learn(sample):
    y, p = sample
    assert api.auprc(y, p) == close(metrics.average_precision_score(y, p))
    assert api.auroc(y, p) == close(metrics.roc_auc_score(y, p))
    assert api.brier(y, p) == close(metrics.brier_score_loss(y, p))
    fpr, recall, _ = metrics.roc_curve(y, p, drop_intermediate=False)
    for target in (0.01, 0.25, 0.5):
        assert api.recall_at_fpr(y, p, target) == close(recall[fpr <= target].max())
    new = np.linspace(0, 1, 41)
    assert api.fit_isotonic(y, p)(new) == close(
        IsotonicRegression(out_of_bounds="clip").fit(p, y).predict(new)
    )


@given(samples, st.randoms())
def test_nothing_depends_on_row_order(sample, random):
    y, p = sample
    order = random.sample(range(y.size), y.size)

    def everything(y, p):
        return (
            api.calibration(y, p),
            api.fit_temperature(y, p),
            api.paired_bootstrap(y, p, p**2 / 2 + y / 9, resamples=40),
        )

    assert everything(y, p) == everything(y[order], p[order])


@given(samples)
def test_thresholds_are_the_extreme_ones_that_meet_their_target(sample):
    y, p = sample
    within = [t for t in p if (p[y == 0] >= t).mean() <= 0.2]
    assert api.detection_threshold(y, p, 0.2) == min(within, default=None)
    assert api.verification_threshold(y, p, 0.8) == max(
        t for t in p if (p[y == 1] >= t).mean() >= 0.8
    )


@pytest.mark.parametrize("rows", [37, 70_000])
def test_a_resample_scores_as_its_rows_would(rows):
    random = np.random.default_rng(0)
    y = random.random(rows) < 0.4
    p = np.round(random.normal(y), 1)
    counts = next(bootstrap._blocks(rows, 4, seed=[3]))
    curve = ranking.Ranking(y, p).curve(counts)
    assert (counts.sum(axis=0) == rows).all()
    for column in range(4):
        drawn = np.repeat(np.arange(rows), counts[:, column])
        assert ranking.average_precision(curve)[column] == close(
            metrics.average_precision_score(y[drawn], p[drawn])
        )
        assert ranking.roc_area(curve)[column] == close(
            metrics.roc_auc_score(y[drawn], p[drawn])
        )


def test_draws_are_uniform_even_where_many_are_rejected():
    limit = 3 * 2**30
    draws = bootstrap._uniform(np.random.SFC64(1), limit, 30_000)
    assert draws.max() < limit and stats.kstest(draws / limit, "uniform").pvalue > 0.01


@pytest.mark.parametrize(
    ("metric", "runs"), [("auroc", 1), ("auroc", 12), ("auprc", 1), ("auprc", 12)]
)
def test_the_95_percent_interval_covers_about_95_percent(metric, runs):
    """Runs share each row's difficulty and differ by row noise, which is where stacking them goes wrong."""
    random = np.random.default_rng(7)

    def draw(rows, runs):
        y = random.random(rows) < 0.4
        return y, *(
            random.normal(gap * y) + random.normal(0, 0.3, (runs, rows))
            for gap in (1.0, 1.3)
        )

    y, a, b = draw(1_000_000, 1)
    truth = getattr(api, metric)(y, b[0]) - getattr(api, metric)(y, a[0])
    found = [
        api.paired_bootstrap(*draw(200, runs), metric, resamples=400, seed=trial)
        for trial in range(300)
    ]
    assert (
        0.92 <= np.mean([cell.ci_lo <= truth <= cell.ci_hi for cell in found]) <= 0.98
    )


def test_calibration_follows_its_definitions():
    random = np.random.default_rng(1)
    p = np.sort(random.random(300))
    y = random.random(300) < p**2
    c, a = p.reshape(15, 20).mean(axis=1), y.reshape(15, 20).mean(axis=1)
    widths = np.minimum((p * 15).astype(int), 14)
    found = api.calibration(y, p)
    assert found.ece_equal_mass == close(np.abs(c - a).mean())
    assert found.ece_l1_plug_in == close(
        sum(abs((p - y)[widths == b].sum()) for b in range(15)) / 300
    )
    assert [found.ece_l2_plug_in**2, found.brier_reliability] == close(
        [((c - a) ** 2).mean()] * 2
    )
    assert found.ece_l2_debiased**2 == close(((c - a) ** 2 - c * (1 - c) / 20).mean())
    assert (found.brier_resolution, found.brier_uncertainty) == close(
        (a.var(), y.var())
    )
    by_chance = np.mean(
        [
            np.abs(c - (random.random(300) < p).reshape(15, 20).mean(axis=1)).mean()
            for _ in range(2000)
        ]
    )
    assert found.ece_l1_debiased == pytest.approx(
        found.ece_equal_mass - by_chance, abs=0.004
    )
    assert len(api.calibration([0, 1] * 50, [0.5] * 100).bins) == 1


def test_temperature_minimises_log_loss_within_its_bounds():
    random = np.random.default_rng(2)
    logits = random.normal(0, 1, 2000)
    y, p = (
        random.random(2000) < 1 / (1 + np.exp(-logits)),
        1 / (1 + np.exp(-3 * logits)),
    )
    best = optimize.minimize_scalar(
        lambda t: metrics.log_loss(y, 1 / (1 + np.exp(-3 * logits / t))),
        bounds=(0.05, 20),
    )
    assert api.fit_temperature(y, p).temperature == pytest.approx(best.x, abs=1e-3)
    assert [
        api.fit_temperature(labels, [0.4, 0.6]).temperature
        for labels in ([0, 1], [1, 0])
    ] == [0.05, 20]


def test_cross_fold_interval_uses_students_t_and_flags_unlike_folds():
    by_fold = {
        0: [0.60, 0.61, 0.60],
        1: [0.61, 0.60, 0.62],
        2: [0.80, 0.81, 0.80],
        3: [0.8, 0.82, 0.81],
    }
    values = np.concatenate(list(by_fold.values()))
    found = api.cross_fold_interval(by_fold)
    assert found.mean + found.halfwidth == close(
        stats.t.interval(0.95, 11, values.mean(), stats.sem(values))[1]
    )
    assert (
        found.flagged
        and not api.cross_fold_interval({0: [0.6, 0.8], 1: [0.61, 0.8]}).flagged
    )
    assert api.cross_fold_interval({0: [0.6, 0.8]}).block_low is None


def test_one_class_gives_none_and_voids_an_interval():
    assert api.auprc([1, 1], [0.2, 0.3]) is api.auroc([0, 0], [0.2, 0.3]) is None
    found = api.paired_bootstrap(
        [1] + [0] * 30, np.linspace(0, 1, 31), np.linspace(1, 0, 31), resamples=500
    )
    assert found.ci_lo is None and found.dropped > 25 and found.diff > 0


@pytest.mark.parametrize(
    ("y", "p"),
    [
        ([0, 2], [0, 1]),
        ([0, 1], [0.5]),
        ([0, 1], [0.5, np.nan]),
        ([], []),
        ([0, 1], [0, 3]),
    ],
)
def test_bad_arrays_are_refused(y, p):
    with pytest.raises(ValueError):
        api.brier(y, p)
