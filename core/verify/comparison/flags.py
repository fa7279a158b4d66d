"""What a careful reader would circle. A flag is no verdict."""

import re
from collections.abc import Sequence

from ...base.values import as_number, grouped
from ...base.vocabulary import spaced
from ..models import Variant
from .files import CUT, UNREADABLE
from .kinds import is_no_number, label_of
from .models import RawMetric, number_in

_SCORE = re.compile(
    r"\b(acc|accuracy|\w*auc|auroc|auprc|f1|precision|recall|r2|mrr|ndcg|score)\b"
)
_RATE = re.compile(r"\brate\b")
_OF_A_SPREAD = re.compile(r"\b(std|stdev|sd|se|sem|stderr|var|variance)\b")
_RAN = re.compile(r"\b(tested|ran|launched|executed|completed|finished)\b|\brun$")
_DID_NOT_RUN = re.compile(r"\b(skipped|simulated|mock(ed)?|placeholder|stub|dry run)\b")
_STATUS_OF_NO_RUN = re.compile(
    r"(skipped|not (run|tested|executed|launched)|did not run|blocked|descoped)\b"
)
_SAMPLE_IN_PROSE = re.compile(r"\b[nN] ?= ?(\d[\d,]{0,12})\b")
_WHOLE_SAMPLE = re.compile(r"n( (samples|items|examples|total))?")
# A sample is much smaller if the main experiment's is this many times as large.
_MUCH_SMALLER = 3
# Fewer digits than this could be equal by chance.
_DIGITS_TO_BE_A_COPY = 5
_FEWEST_REPEATS = 3


def _of_value(metric: RawMetric) -> list[str]:
    """The flags that a result earns on its own."""
    label = label_of(metric.path)
    if metric.value is None:
        return ["null"]
    if is_no_number(metric.value):
        return ["NaN" if "nan" in str(metric.value).lower() else "infinite"]
    flags: list[str] = []
    if _OF_A_SPREAD.search(label):
        return ["zero spread"] if metric.number == 0 else []
    if _SCORE.search(label) and metric.number in (1, 100):
        flags.append("perfect score")
    if (_SCORE.search(label) or _RATE.search(label)) and metric.number == 0:
        flags.append("exactly 0")
    has_no_width = metric.interval and metric.interval[0] == metric.interval[1]
    if metric.deviation == 0 or has_no_width:
        flags.append("zero spread")
    return flags


def _has_many_digits(value: object) -> bool:
    digits = re.sub(r"\D", "", str(value)).strip("0")
    return isinstance(value, float) and len(digits) >= _DIGITS_TO_BE_A_COPY


def _against_main(results: Sequence[RawMetric]) -> None:
    paired = [metric for metric in results if metric.difference is not None]
    all_equal = all(metric.difference == 0 for metric in paired)
    for metric in paired:
        if (metric.number or 0) * (number_in(metric.main) or 0) < 0:
            metric.flags.append("sign opposite to main's")
        elif metric.difference == 0 and (all_equal or _has_many_digits(metric.value)):
            metric.flags.append("identical to main's")


def _small_samples(metrics: Sequence[RawMetric], main_sentence: str) -> None:
    in_prose = _SAMPLE_IN_PROSE.findall(main_sentence)
    stated = float(in_prose[0].replace(",", "")) if len(in_prose) == 1 else None
    for metric in metrics:
        if metric.group != "size" or metric.number is None:
            continue
        main = as_number(metric.main)
        if main is None and not metric.place:
            main = stated if _WHOLE_SAMPLE.fullmatch(label_of(metric.path)) else None
        if main and metric.number * _MUCH_SMALLER <= main:
            metric.flags.append(f"much smaller sample than main's {main:,.0f}")


def _says_it_did_not_run(metric: RawMetric) -> bool:
    label = label_of(metric.path)
    if "sanity" in label or "dry run" in label:
        return metric.value is True and label == "dry run"
    if isinstance(metric.value, bool):
        pattern = _DID_NOT_RUN if metric.value else _RAN
        return bool(pattern.search(label))
    if isinstance(metric.value, str) and re.search(r"\b(status|state)$", label):
        return bool(_STATUS_OF_NO_RUN.match(spaced(metric.value[:40])))
    return False


def _seeds_without_spread(metrics: Sequence[RawMetric]) -> None:
    """Flag a number that is the same for every seed."""

    def series(metric: RawMetric) -> tuple[str, ...]:
        if metric.place:
            return metric.file, metric.place.table, metric.place.column
        return metric.file, *metric.path[:-1]

    by_seed = [
        metric
        for metric in metrics
        if (metric.is_result or metric.group == "detail")
        and isinstance(metric.value, float)
        and (metric.place or metric.path[-1].isdecimal())
        and "seed" in f"{metric.name} {metric.file}".lower()
    ]
    for values in grouped(by_seed, series).values():
        is_constant = len({metric.value for metric in values}) == 1
        if is_constant and len(values) >= _FEWEST_REPEATS:
            values[0].flags.append("zero spread across seeds")


def mark_flags(metrics: Sequence[RawMetric], main_sentence: str) -> None:
    """Flag the values of one variant."""
    results = [metric for metric in metrics if metric.is_result]
    for metric in results:
        metric.flags += _of_value(metric)
    _against_main(results)
    _small_samples(metrics, main_sentence)
    _seeds_without_spread(metrics)
    for metric in metrics:
        if metric.path[-1:] in ((UNREADABLE,), (CUT,)):
            metric.flags.append("not all of the file is here")
        elif metric.group != "sanity" and _says_it_did_not_run(metric):
            metric.flags.append("says it did not run")


def mark_copies(by_tag: dict[str, list[RawMetric]]) -> None:
    """Flag the variants whose shared results are all the same as another's."""
    results = {
        tag: {
            (each.file, each.path): each
            for each in metrics
            if each.is_result and each.number is not None
        }
        for tag, metrics in by_tag.items()
    }
    for tag, own in results.items():
        twins: list[str] = []
        for other_tag, other in results.items():
            shared = own.keys() & other.keys()
            if other_tag == tag or len(shared) <= len(own) / 2:
                continue
            if all(own[key].number == other[key].number for key in shared):
                twins.append(other_tag)
        if twins:
            for metric in own.values():
                metric.flags.append(f"identical to {', '.join(twins)}")


def variant_flags(variant: Variant, metrics: Sequence[RawMetric]) -> tuple[str, ...]:
    """What is odd about a variant as a whole."""
    if variant.unticked:
        return ("unticked at the deploy gate",)
    if variant.crashed:
        return (f"its run ended badly ({variant.run_status})",)
    if not any(metric.is_result for metric in metrics):
        status = f" ({variant.run_status})" if variant.run_status else ""
        return (f"no results{status}",)
    return ()
