"""Drawing rows with replacement, many resamples at a time.

A resample is held as a column of counts: how often it drew each row. A *block* is a
table of such columns. The sizes below decide which random number goes to which
resample, so changing one changes every interval.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .scratch import Scratch

Counts = NDArray[np.unsignedinteger[Any]]

# A block's width is a multiple of this, so that each line fills whole 64-bit words.
LANES = 4
# How many resamples come from one seed. Few of its divisors are powers of two, and at
# such a width the columns would collide in the processor's cache.
RESAMPLES_PER_TASK = 504
_MAX_BLOCK_CELLS = 300_000


def count_type(rows: int) -> type[np.unsignedinteger[Any]]:
    """The smallest type that can hold the total of a resample's counts."""
    return np.uint16 if rows < 2**16 else np.uint32


def uniform_below(
    bits: np.random.BitGenerator, limit: int, size: int
) -> NDArray[np.uint32]:
    """Draw `size` unbiased integers below `limit`.

    It is three times as fast as `Generator.integers`, and the same in every NumPy.
    """
    words = bits.random_raw((size + 1) // 2)  # 64 bits each, so two draws
    draws = words.view(np.uint32)[:size]
    draws //= (2**32 - 1) // limit
    if draws.max() >= limit:
        # 32 bits do not split into `limit` equal parts. Draw the remainder again.
        rejected = np.flatnonzero(draws >= limit)
        draws[rejected] = uniform_below(bits, limit, rejected.size)
    return draws


def _block_width(rows: int) -> int:
    """The most resamples that divide a task evenly and still fit in a block."""
    fitting = [
        width
        for width in range(LANES, RESAMPLES_PER_TASK + 1, LANES)
        if RESAMPLES_PER_TASK % width == 0 and width * rows <= _MAX_BLOCK_CELLS
    ]
    return max(fitting, default=LANES)


class RowSampler:
    """Draws blocks of resamples of `rows` rows. Threads may share one."""

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._width = _block_width(rows)
        self._column_of_draw = np.tile(np.arange(self._width, dtype=np.uint32), rows)
        self._scratch = Scratch()

    def blocks(self, resamples: int, seed: Sequence[int]) -> Iterator[Counts]:
        """Yield blocks with at least `resamples` columns. Each overwrites the last.

        The draws depend only on the seed and the number of rows, so rungs that are
        resampled separately are still paired.
        """
        bits = np.random.SFC64(seed)
        shape = (self._rows, self._width)
        counts = self._scratch.array("counts", shape, count_type(self._rows))
        for _ in range(0, resamples, self._width):
            cells = self._draw_cells(bits)
            counts[:] = np.bincount(cells, minlength=counts.size).reshape(shape)
            yield counts

    def _draw_cells(self, bits: np.random.BitGenerator) -> NDArray[np.intp]:
        """Draw every column's rows, as positions in the flattened block."""
        size = self._rows * self._width
        line_starts = uniform_below(bits, self._rows, size)
        line_starts *= self._width
        cells = self._scratch.array("cells", (size,), np.intp)
        return np.add(line_starts, self._column_of_draw, out=cells)
