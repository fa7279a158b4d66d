"""Reading a domain's stored confirmations."""

from ...base.errors import FileError
from ...base.files.records import validate
from ...base.files.source import Source
from ..layout import DomainLayout
from .models import GainConfirmation


def read_confirmations(
    source: Source, layout: DomainLayout
) -> tuple[GainConfirmation, ...]:
    """All that can be read, the oldest first."""
    path = layout.confirmations
    confirmations: list[GainConfirmation] = []
    for line, row in source.rows(path):
        try:
            confirmations.append(validate(GainConfirmation, row, path, line))
        except FileError as error:
            source.report(error)
    return tuple(confirmations)
