"""Working arrays that the bootstrap uses again for every block of resamples."""

import math
import threading
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Scratch(threading.local):
    """Named arrays to pass as `out=`. Each thread has a set of its own.

    A block needs several megabytes of temporaries. Allocated anew each time, they go
    back to the operating system in between, and the page faults nearly double the
    bootstrap's time.
    """

    def __init__(self) -> None:
        self._arrays: dict[tuple[str, DTypeLike], NDArray[Any]] = {}

    def array(
        self, name: str, shape: tuple[int, ...], dtype: DTypeLike = np.float64
    ) -> NDArray[Any]:
        """Return an uninitialised array, valid until `name` is asked for again."""
        size = math.prod(shape)
        flat = self._arrays.get((name, dtype))
        if flat is None or flat.size < size:
            flat = np.empty(size, dtype)
            self._arrays[name, dtype] = flat
        return flat[:size].reshape(shape)
