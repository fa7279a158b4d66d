"""A module for each format of log. Each is a `LogReader`."""

from ..models import LogReader
from . import delimited, json_lines, segmented

# The first that recognises a file reads it.
READERS: tuple[LogReader, ...] = (segmented, json_lines, delimited)
