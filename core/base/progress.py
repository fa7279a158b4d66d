"""The callbacks through which long work tells a front how it is going."""

from collections.abc import Callable

# Gets a line for the person who is watching.
Inform = Callable[[str], None]
# Gets the name of a step, and the share of it that is done, from 0 to 1.
OnProgress = Callable[[str, float], None]


def ignore(*_arguments: object) -> None:
    """A callback for a caller that does not want to know."""
