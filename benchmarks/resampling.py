"""One paired bootstrap of AUPRC, against SciPy's bootstrap over scikit-learn."""

import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Figure, alternating, memory, python, seconds

_RESAMPLES = 10_000
_PEER_RESAMPLES = 200
_ALONE = """
import os, sys, numpy
sys.path.insert(0, sys.argv[1])
from gatedeck.core.evaluation.api import paired_bootstrap
from measure import peak_megabytes
random = numpy.random.default_rng(0)
labels = random.random(10_000) < 0.4
paired_bootstrap(labels, random.random(10_000), random.random(10_000))
print(peak_megabytes(os.getpid()))
"""


def _timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _compare(rows: int, target: int) -> Figure:
    import numpy as np
    from gatedeck.core.evaluation.api import paired_bootstrap
    from scipy import stats
    from sklearn.metrics import average_precision_score

    random = np.random.default_rng(0)
    labels = (random.random(rows) < 0.4).astype(int)
    data = labels, random.normal(labels), random.normal(1.1 * labels)

    def difference(y: np.ndarray, a: np.ndarray, b: np.ndarray) -> float:
        return average_precision_score(y, b) - average_precision_score(y, a)

    def peer() -> object:
        options = {"paired": True, "vectorized": False, "method": "percentile"}
        return stats.bootstrap(data, difference, n_resamples=_PEER_RESAMPLES, **options)

    ours, theirs = alternating(
        5,
        lambda: _timed(lambda: paired_bootstrap(*data, resamples=_RESAMPLES)),
        lambda: _timed(peer),
    )
    theirs *= _RESAMPLES / _PEER_RESAMPLES
    work = f"one pair at {rows:,} rows, 10,000 resamples"
    speed = theirs / ours
    return Figure(
        work,
        seconds(ours),
        seconds(theirs),
        f"{speed:.0f}× faster",
        f"≥ {target}×",
        speed >= target,
    )


def bootstrap(_folder: Path) -> Iterator[Figure]:
    yield _compare(1100, 300)
    yield _compare(10_000, 75)
    peak = subprocess.run(
        python(_ALONE, Path(__file__).parent), check=True, capture_output=True
    ).stdout
    yield memory("that bootstrap's peak memory", float(peak), 300)
