"""Where a screen's panels go in a terminal of a given size. It knows no widget."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from textual.geometry import Region, Size

SIDE_BY_SIDE_WIDTH = 120
STACKED_WIDTH = 60


@dataclass(frozen=True)
class Beside:
    """Two parts side by side. In a narrower terminal, the left goes above."""

    left: "Part"
    right: "Part"
    # The left one's share of the width.
    share: float = 0.5


class Above:
    """Parts from the top down."""

    def __init__(self, *parts: "Part") -> None:
        self.parts = parts


# A string is the id of a panel.
Part = str | Beside | Above


@dataclass(frozen=True)
class HeightWish:
    """The lines that a panel would like, with its frame."""

    # With fewer than these it is of no use, and shrinks to its title.
    least: int
    # With these it shows all that it has.
    most: int
    # Whether it takes the lines that nothing else wants.
    grows: bool = False
    # Further lines that it could use, once every panel has its `most`.
    extra: int = 0
    # It gets these, if it can use them, before any panel without such a wish is opened.
    ample: int = 0


# Takes a panel's id and its width.
WishOf = Callable[[str, int], HeightWish]


def panel_ids(part: Part) -> Iterator[str]:
    if isinstance(part, str):
        yield part
        return
    for child in _children(part):
        yield from panel_ids(child)


def _children(part: Beside | Above) -> Sequence[Part]:
    return (part.left, part.right) if isinstance(part, Beside) else part.parts


def _make_ample(
    wishes: Sequence[HeightWish], heights: list[int], opened: Sequence[int], room: int
) -> None:
    """Two panels that can be read are of more use than four that are slits."""
    while sum(heights) < room:
        cramped = [
            each
            for each in sorted(opened)
            if heights[each] < min(wishes[each].ample, wishes[each].most)
        ]
        if not cramped:
            return
        heights[min(cramped, key=heights.__getitem__)] += 1


def share_lines(
    wishes: Sequence[HeightWish], room: int, priority: Sequence[int]
) -> list[int]:
    """Share `room` lines among panels, of which `priority` lists the positions.

    Each keeps a line for its title. In order of priority they get their `least`, and
    those that do get it share the rest evenly.
    """
    heights = [0] * len(wishes)
    for position in priority[: max(0, room)]:
        heights[position] = 1
    opened: list[int] = []
    for position in priority:
        wish = wishes[position]
        if not wish.ample:
            _make_ample(wishes, heights, opened, room)
        spare = room - sum(heights)
        more = min(wish.least, wish.most) - heights[position]
        if more <= spare or not opened:
            heights[position] += max(0, min(more, spare))
            opened.append(position)

    # From the top down, so that no height depends on which panel has the focus.
    opened.sort()
    growing = [each for each in opened if wishes[each].grows] or [max(opened)]
    while sum(heights) < room:
        wanting = [each for each in opened if heights[each] < wishes[each].most]
        wishing = [
            each
            for each in opened
            if heights[each] < wishes[each].most + wishes[each].extra
        ]
        heights[min(wanting or wishing or growing, key=heights.__getitem__)] += 1
    return heights


class _Placer:
    """Places the panels in `priority`, and leaves out any other."""

    def __init__(self, priority: Sequence[str], wish_of: WishOf) -> None:
        self._priority = priority
        self._wish_of = wish_of
        self.regions: dict[str, Region] = {}

    def _rank(self, part: Part) -> int | None:
        """The priority of a part's foremost panel. None if it has none on display."""
        ids = set(panel_ids(part))
        ranks = (rank for rank, each in enumerate(self._priority) if each in ids)
        return next(ranks, None)

    def _shown(self, part: Beside | Above) -> list[Part]:
        return [child for child in _children(part) if self._rank(child) is not None]

    def _widths(self, part: Beside, width: int) -> list[int]:
        if len(self._shown(part)) == 1:
            return [width]
        left = round(width * part.share)
        return [left, width - left]

    def _wish(self, part: Part, width: int) -> HeightWish:
        if isinstance(part, str):
            return self._wish_of(part, width)
        shown = self._shown(part)
        if isinstance(part, Beside):
            wishes = list(map(self._wish, shown, self._widths(part, width)))
            combine = max
        else:
            wishes = [self._wish(child, width) for child in shown]
            combine = sum
        most = combine([wish.most for wish in wishes])
        return HeightWish(
            least=combine([min(wish.least, wish.most) for wish in wishes]),
            most=most,
            grows=any(wish.grows for wish in wishes),
            extra=combine([wish.most + wish.extra for wish in wishes]) - most,
        )

    def place(self, part: Part, region: Region) -> None:
        if isinstance(part, str):
            self.regions[part] = region
            return
        shown = self._shown(part)
        x, y, width, height = region
        if isinstance(part, Beside):
            for child, columns in zip(shown, self._widths(part, width), strict=True):
                self.place(child, Region(x, y, columns, height))
                x += columns
            return
        wishes = [self._wish(child, width) for child in shown]
        order = sorted(range(len(shown)), key=lambda each: self._rank(shown[each]) or 0)
        for child, lines in zip(shown, share_lines(wishes, height, order), strict=True):
            self.place(child, Region(x, y, width, lines))
            y += lines


def arrange(
    layout: Part,
    size: Size,
    panels: Sequence[str],
    priority: Sequence[str],
    wish_of: WishOf,
    pinned: str = "",
) -> dict[str, Region]:
    """The region of each of `panels` that can be seen, by its id.

    They are side by side as in `layout`, or stacked in their own order, or one at a
    time, under the `pinned` one. `priority` has the same ids, starting with the one
    that has the focus.
    """
    if not panels:
        return {}
    if size.width < STACKED_WIDTH:
        layout = Above(*dict.fromkeys([pinned, priority[0]]))
    elif size.width < SIDE_BY_SIDE_WIDTH:
        layout = Above(*panels)
    placer = _Placer(priority, wish_of)
    placer.place(layout, size.region)
    return placer.regions
