"""The exclusion schedule: which items a stage leaves out on which pass."""

from collections.abc import Iterator

from ..base.values import Object, as_list, as_object, as_texts
from ..config.numeric import Schedule
from .compare import value_text
from .invariants import Checked

VARIABLE = "GATEDECK_EXCLUSIONS"
_FIELD = "excluded_by_schedule"


def resolve(schedule: Schedule, stage: str, pass_number: int) -> list[str]:
    passes = schedule.get(stage, {})
    return sorted({*passes.get("*", ()), *passes.get(str(pass_number), ())})


def _faults(schedule: Schedule, stage: str, passes: list[object]) -> Iterator[str]:
    if not passes:
        yield "the record has no such stage of passes"
    for number, entry in enumerate(passes, 1):
        expected, reported = (
            resolve(schedule, stage, number),
            as_object(entry).get(_FIELD),
        )
        by_id = as_list(reported) and sorted(as_texts(reported)) == expected
        if not (by_id or (reported or 0) == len(expected)):
            yield f"pass {number}: it is {value_text(reported)}, but the schedule excludes {len(expected)}"


def check(schedule: Schedule, record: Object) -> list[Checked]:
    """A pass reports a count or the ids. A stage that the schedule does not name must exclude nothing."""
    reporting = [
        stage
        for stage, passes in record.items()
        if any(_FIELD in as_object(p) for p in as_list(passes))
    ]
    return [
        Checked(
            f"{stage}: {_FIELD} follows the schedule",
            next(_faults(schedule, stage, as_list(record.get(stage))), ""),
        )
        for stage in dict.fromkeys([*schedule, *reporting])
    ]
