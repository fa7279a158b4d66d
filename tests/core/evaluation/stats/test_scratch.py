"""The working arrays that the bootstrap reuses."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from gatedeck.core.evaluation.stats.scratch import Scratch


def test_a_name_keeps_its_memory_and_shares_it_with_no_other():
    scratch = Scratch()
    first = scratch.array("a", (4, 4))
    assert np.shares_memory(first, scratch.array("a", (2, 4)))
    assert not np.shares_memory(first, scratch.array("b", (4, 4)))


def test_an_array_has_the_shape_and_type_that_were_asked_for():
    scratch = Scratch()
    scratch.array("a", (2, 4))
    assert scratch.array("a", (9, 4)).shape == (9, 4)
    assert scratch.array("a", (2, 4), np.uint16).dtype == np.uint16


def test_threads_share_no_memory():
    scratch = Scratch()
    ours = scratch.array("a", (4,))
    with ThreadPoolExecutor(1) as pool:
        theirs = pool.submit(scratch.array, "a", (4,)).result()
    assert not np.shares_memory(ours, theirs)
