"""Generated labels and scores, for the tests of the evaluation's statistics."""

import numpy as np
import pytest
from hypothesis import strategies as st

_scores_that_tie = st.sampled_from([0, 0.1, 0.25, 0.5, 0.9, 1])
_other_scores = st.integers(0, 10**6).map(lambda millionths: millionths / 10**6)
_row = st.tuples(st.integers(0, 1), _scores_that_tie | _other_scores)


def _has_both_classes(rows):
    return len({label for label, _ in rows}) == 2


def _as_arrays(rows):
    labels, scores = zip(*rows, strict=True)
    return np.array(labels), np.array(scores, dtype=float)


# A pair of arrays, labels and scores, with both classes and many ties.
samples = (
    st.lists(_row, min_size=2, max_size=80).filter(_has_both_classes).map(_as_arrays)
)


def close(value):
    return pytest.approx(value, abs=1e-9, rel=0)
