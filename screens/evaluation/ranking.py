"""Which rung is best on each slice, and whether any is better than chance."""

from rich.text import Text

from ...core.base.text import count
from ...core.evaluation import rules
from ...core.evaluation.chance import RankedRung, RungRanking, rank_rungs
from ...core.evaluation.read import EvaluationResults
from ...core.evaluation.rules import share_text
from .. import theme
from ..charts.models import Bar, BarChart
from ..text import facts, joined, muted, plain, strong

_STYLE_OF_STANDING = {
    "below chance": theme.BAD,
    "within noise": theme.NEEDS_YOU,
    "incomplete": theme.NEEDS_YOU,
}
_MOST_WARNINGS = 2


def rankings(results: EvaluationResults, field: str) -> list[RungRanking]:
    """The ranking on each slice, by a field of `MetricsRecord`."""
    slices = rules.slice_order(summary.slice_name for summary in results.summaries)
    return [rank_rungs(results, name, field) for name in slices]


def style_of(ranked: RankedRung) -> str:
    """The colour of a rung that is no better than chance, or that left rows out."""
    return _STYLE_OF_STANDING.get(ranked.standing or "", "")


def mean_text(ranked: RankedRung) -> str:
    text = share_text(ranked.mean)
    return f"{text} {rules.INCOMPLETE}" if ranked.left_out else text


def left_out_text(results: EvaluationResults) -> Text:
    """A line for each rung that has rows without a score."""
    warnings = list(results.left_out_warnings.values())
    lines = [f"{rules.INCOMPLETE} {each}" for each in warnings[:_MOST_WARNINGS]]
    more = len(warnings) - _MOST_WARNINGS
    if more > 0:
        lines.append(
            f"{rules.INCOMPLETE} So did {count(more, 'other model')}: see Notes."
        )
    return plain("\n".join(lines), theme.NEEDS_YOU)


def _verdict(ranking: RungRanking) -> Text:
    if not ranking.rungs:
        return muted("undefined, since its scored rows are all of one class")
    best = ranking.rungs[0]
    chance = "" if best.chance is None else f", chance {share_text(best.chance)}"
    leader = f"{best.rung} {mean_text(best)}{chance}"
    if ranking.none_beats_chance:
        return joined(
            plain("no model beats chance", theme.ALARM), leader, separator=": "
        )
    standing = plain(best.standing, style_of(best)) if style_of(best) else None
    return joined(leader, standing, separator=", ")


def slice_verdicts(by_slice: list[RungRanking]) -> Text:
    """The best rung on each slice, starting with the slices on which none is good."""
    ordered = sorted(
        by_slice, key=lambda each: (not each.none_beats_chance, not each.rungs)
    )
    return facts(*((each.slice_name, _verdict(each)) for each in ordered))


def chance_summary(results: EvaluationResults) -> Text:
    """The same for AUPRC, under a line that says so, for the Overview."""
    verdicts = slice_verdicts(rankings(results, "auprc"))
    heading = strong("The best AUPRC on each slice") if verdicts else None
    warning = plain(results.warning, theme.NEEDS_YOU)
    return joined(warning, left_out_text(results), heading, verdicts)


def ranking_chart(ranking: RungRanking, metric: str) -> BarChart:
    bars = [
        Bar(
            each.rung,
            each.mean,
            mean_text(each),
            style_of(each) or theme.DATA,
            each.interval,
        )
        for each in ranking.rungs
    ]
    title = f"{metric} on {ranking.slice_name}"
    if ranking.none_beats_chance:
        title += " · no model beats chance"
    return BarChart(title, bars, ranking.chance, f"chance {share_text(ranking.chance)}")
