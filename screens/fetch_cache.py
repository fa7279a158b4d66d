"""What a screen keeps from one fetch to the next, so that moving a cursor is cheap."""

from collections.abc import Callable
from typing import Any, TypeVar

ValueT = TypeVar("ValueT")


class FetchCache:
    """The latest value under each name. Only a screen's one fetch may use it."""

    def __init__(self) -> None:
        self._latest: dict[str, tuple[object, Any]] = {}

    def get(self, name: str, depends_on: object, make: Callable[[], ValueT]) -> ValueT:
        """The value, which is made again only if `depends_on` has changed."""
        if name not in self._latest or self._latest[name][0] != depends_on:
            self._latest[name] = (depends_on, make())
        return self._latest[name][1]
