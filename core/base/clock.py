"""Time, always in UTC and never compared as text."""

import re
from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)


def iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def compact(moment: datetime) -> str:
    return moment.strftime("%Y%m%dT%H%M%SZ")


def from_ns(nanoseconds: int) -> datetime:
    return datetime.fromtimestamp(nanoseconds / 1e9, UTC)


def parse_time(value: object) -> datetime | None:
    """Read an ISO 8601 time. One without an offset is UTC."""
    if not isinstance(value, str):
        return None
    try:
        moment = datetime.fromisoformat(value.strip().upper().removesuffix(" UTC"))
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def spare_nanoseconds(timestamp: str) -> int:
    """Decimals seven to nine, which `datetime` drops."""
    found = re.search(r"\.\d{6}(\d{1,3})", timestamp)
    return int(found[1].ljust(3, "0")) if found else 0


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{int(seconds // size)} {unit}"
    return f"{max(0, int(seconds))} s"


def ago(moment: datetime | None) -> str:
    return f"{duration((now() - moment).total_seconds())} ago" if moment else "–"
