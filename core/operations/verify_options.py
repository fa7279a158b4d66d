"""The options of a verification that a person types as lists."""

from typing import get_args

from ..base.errors import BadInput
from ..config.verify import Dimension

_MAX_DEVICE_DIGITS = 4


def _words(text: str) -> list[str]:
    """The words of a list that has commas or spaces between them, each once."""
    return list(dict.fromkeys(text.lower().replace(",", " ").split()))


def parse_dimensions(text: str) -> list[str]:
    """What to swap. An empty list means the model alone."""
    words = _words(text)
    for word in words:
        if word not in get_args(Dimension):
            raise BadInput(f"{word} is no dimension; use method, dataset or model")
    return words or ["model"]


def parse_stages(text: str) -> list[int]:
    """The stages to halt after, in order."""
    words = _words(text)
    if not words or not set(words).issubset({"1", "2", "3", "none"}):
        raise BadInput(
            f"[verify] invalid stop-after-stage: {text} — expected 1, 2, 3, or none"
        )
    # Stage 3 is the last, so stopping after it is the same as not stopping.
    return [stage for stage in (1, 2) if str(stage) in words]


def parse_gpus(text: str) -> list[int]:
    """The device numbers to divide among variants. "auto" names none."""
    words = [word for word in _words(text) if word != "auto"]
    for word in words:
        if not word.isdecimal() or len(word) > _MAX_DEVICE_DIGITS:
            raise BadInput("give device numbers such as 4,5,6,7, or auto")
    return [int(word) for word in words]
