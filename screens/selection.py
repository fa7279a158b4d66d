"""Finding what is selected, for a view that is made before its rows are on screen."""

from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

ItemT = TypeVar("ItemT")


def selected_or_first(
    items: Sequence[ItemT], selected_key: str, key_of: Callable[[ItemT], str]
) -> ItemT | None:
    """The item whose row is selected; if it is not among `items`, the first, if any."""
    for item in items:
        if key_of(item) == selected_key:
            return item
    return items[0] if items else None


def selected_key_or_first(keys: Collection[str], selected_key: str) -> str:
    """As `selected_or_first`, for keys alone. With no keys it is empty."""
    if selected_key in keys:
        return selected_key
    return next(iter(keys), "")


def after_steps(options: Sequence[ItemT], steps: int) -> ItemT:
    """Which of one or more `options` a key that goes round them has reached."""
    return options[steps % len(options)]
