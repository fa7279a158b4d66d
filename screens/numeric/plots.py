"""A field of a record, pass by pass, against its golden."""

from ...core.base.values import as_list, as_number, dig, leaves
from ...core.numeric.verdict import GoldenVerdict
from ..widgets.chart import Plot, Point, Series

Trace = tuple[str, str]  # a stage of passes, and a field in each pass


def traces(verdict: GoldenVerdict) -> list[Trace]:
    """Every field that can be plotted, starting with the first that diverged."""
    found = dict.fromkeys(
        (stage, name)
        for stage, passes in verdict.golden.stages.items()
        for entry in as_list(passes)
        for name, value in leaves(entry)
        if isinstance(value, float)
    )
    diverged = [
        trace
        for d in verdict.comparison.differences
        if (trace := (d.stage, d.field)) in found
    ]
    return list(dict.fromkeys([*diverged, *found]))


def _values(passes: object, field: str) -> list[float | None]:
    return [
        as_number(dig(entry, field) if field else entry) for entry in as_list(passes)
    ]


def plot(verdict: GoldenVerdict | None, trace: Trace | None, *, as_error: bool) -> Plot:
    """The band is usually too thin to see beside the values, so `as_error` subtracts the golden from everything."""
    if verdict is None or trace is None:
        return Plot(
            "Trajectory",
            empty="The golden has no passes to plot."
            if verdict
            else "Press c to check it.",
        )
    stage, field = trace
    tolerance = verdict.golden.tolerance(stage, verdict.comparison.tier)
    golden, observed = (
        _values(record.get(stage), field)
        for record in (verdict.golden.stages, verdict.observed)
    )

    def line(values: list[float | None], side: int = 0) -> list[Point]:
        return [
            (
                n,
                None
                if value is None or base is None
                else value + side * tolerance.allowance(base) - base * as_error,
            )
            for n, (value, base) in enumerate(zip(values, golden, strict=False), 1)
        ]

    failing = {
        d.pass_number
        for d in verdict.comparison.differences
        if (d.stage, d.field) == trace
    }
    band = "band" if as_error else "line"
    series = [
        Series("tolerance", line(golden, 1), band, "amber", "-"),
        Series("", line(golden, -1), band, "amber", "-"),
        Series("golden", line(golden), "line", "grey"),
        Series("observed", line(observed), "measured", "blue", "●"),
        Series(
            "outside",
            [point for point in line(observed) if point[0] in failing],
            "points",
            "red",
            "✕",
        ),
    ]
    title = f"{stage} {field}{', observed − golden' * as_error}"
    return Plot(title, series, x_label=lambda x: f"pass {x:g}", whole_x=True)
