"""The rule of `keep = "confirmed"`: a screen against noise, and a sequential test."""

import math
import statistics
from collections.abc import Sequence
from typing import Literal

from ...base.intervals import t_quantile

# How many further seeds the unedited code is measured on, to learn the noise.
NOISE_SEEDS = 4
SCREEN_DEVIATIONS = 2
MOST_PAIRS = 8
_FEWEST_PAIRS = 3
# The one-sided level of each look, from the third pair to the eighth. Together they
# let through just under 5% of edits that do nothing, as a seeded test checks.
_LEVEL_OF_A_LOOK = 0.013

PairedOutcome = Literal["wins", "loses", "undecided"]


def passes_screen(gain: float, deviation: float) -> bool:
    """Whether an apparent gain is worth the runs of a test."""
    return gain > SCREEN_DEVIATIONS * deviation


def paired_outcome(gains: Sequence[float], min_gain: float = 0) -> PairedOutcome:
    """What an edit's gains on fresh seeds say so far. The last pair decides."""
    pairs = len(gains)
    if pairs < 2:
        return "undecided"
    margin = statistics.fmean(gains) - min_gain
    if margin <= 0:
        return "loses"
    error = statistics.stdev(gains) / math.sqrt(pairs)
    needed = t_quantile(1 - _LEVEL_OF_A_LOOK, pairs - 1) * error
    if pairs >= _FEWEST_PAIRS and margin > needed:
        return "wins"
    return "loses" if pairs >= MOST_PAIRS else "undecided"
