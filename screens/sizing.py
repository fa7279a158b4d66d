"""Sharing a terminal's lines or columns among things that want more than there is."""

from collections.abc import Sequence

# The top bar and the footer.
FRAME_LINES = 2
# A table's title and its header.
TABLE_HEAD_LINES = 2
# A table's title, its header and one row.
SHORTEST_PANEL = 3


def shrink_to_fit(wanted: Sequence[int], room: int, minimum: int) -> list[int]:
    """Shrink the largest sizes, until all fit in `room` or are down to `minimum`."""
    limit = max(wanted, default=0)
    while limit > minimum and sum(min(size, limit) for size in wanted) > room:
        limit -= 1
    sizes = [min(size, limit) for size in wanted]
    # The last step may have freed more than was needed. The first ones get it back.
    for index, size in enumerate(wanted):
        if size > sizes[index] and sum(sizes) < room:
            sizes[index] += 1
    return sizes
