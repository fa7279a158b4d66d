"""The settings that a variant was made from, and noticing that they have changed."""

from collections.abc import Iterator, Sequence

from ..base.values import digest
from ..config.verify import ClaimSettings
from .models import Variant


def recipe_of(swap: object, settings: ClaimSettings) -> str:
    """A digest of a swap, as a model or as its JSON, and of the claim's settings."""
    terms = [swap, settings.command or [], settings.parameters]
    if settings.seeds or settings.read:  # without either, it is the released digest
        terms += [settings.seeds or [], settings.read]
    return digest(terms)


def outdated(
    runs: Sequence[Variant], settings: ClaimSettings, criterion: str
) -> Iterator[str]:
    """Yield a sentence on each run that today's settings would not have given."""
    for run in runs:
        # With no command, the config may be missing or broken, and tells nothing.
        is_comparable = run.recipe and run.finished and settings.command
        if is_comparable and run.recipe != recipe_of(run.swap, settings):
            yield (
                f"{run.tag} is stale: its command, parameters, seeds or `read` "
                "have changed in gatedeck.toml"
            )
        if run.criterion and criterion and run.criterion != criterion:
            yield f"{run.tag} is stale: it was judged by `{run.criterion}`"
