"""Time, always in UTC and never compared as text."""

import re
from datetime import UTC, datetime

_SECONDS_IN_UNIT = {"d": 86400, "h": 3600, "min": 60}


def now() -> datetime:
    return datetime.now(UTC)


def iso(moment: datetime) -> str:
    """Format a time for a file or a message, as in 2026-06-15T18:30:00Z."""
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def compact(moment: datetime) -> str:
    """Format a UTC time for a file name or an id, as in 20260615T183000Z."""
    return moment.strftime("%Y%m%dT%H%M%SZ")


def from_ns(nanoseconds: int) -> datetime:
    """Convert nanoseconds since 1970, in which a file's times are given."""
    return datetime.fromtimestamp(nanoseconds / 1e9, UTC)


def parse_time(value: object) -> datetime | None:
    """Read an ISO 8601 time, or return None. A time without an offset is UTC."""
    if not isinstance(value, str):
        return None
    try:
        moment = datetime.fromisoformat(value.strip().upper().removesuffix(" UTC"))
        if moment.tzinfo is None:
            return moment.replace(tzinfo=UTC)
        return moment.astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def spare_nanoseconds(timestamp: str) -> int:
    """Return decimals seven to nine of the seconds, which `datetime` drops."""
    match = re.search(r"\.\d{6}(\d{1,3})", timestamp)
    if match is None:
        return 0
    return int(match.group(1).ljust(3, "0"))


def duration(seconds: float) -> str:
    """Format a length of time in the largest unit of which it holds at least two."""
    for unit, size in _SECONDS_IN_UNIT.items():
        if seconds >= 2 * size:
            return f"{int(seconds // size)} {unit}"
    return f"{max(0, int(seconds))} s"


def ago(moment: datetime | None) -> str:
    """Say how long ago a moment was, as in "5 min ago". None gives a dash."""
    if moment is None:
        return "–"
    elapsed = now() - moment
    return f"{duration(elapsed.total_seconds())} ago"
