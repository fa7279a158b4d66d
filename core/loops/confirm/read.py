"""Reading a domain's stored confirmations."""

from ...base.files.source import Source
from ..layout import DomainLayout
from .models import GainConfirmation


def read_confirmations(
    source: Source, layout: DomainLayout
) -> tuple[GainConfirmation, ...]:
    """All that can be read, the oldest first."""
    return tuple(source.records(GainConfirmation, layout.confirmations))
