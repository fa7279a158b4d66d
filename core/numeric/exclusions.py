"""The exclusion schedule: which items a stage leaves out on which pass.

A schedule maps a stage, then a pass number or "*" for every pass, to item ids. The
producer is given it, and reports on each pass what it really left out.
"""

from ..base.values import Object, as_list, as_object, as_texts
from ..config.numeric import Schedule
from .compare import value_text
from .invariants import InvariantResult

# Gives the schedule to the producer, as JSON.
ENVIRONMENT_VARIABLE = "GATEDECK_EXCLUSIONS"
# Where each pass of a record reports what it left out.
_REPORT_FIELD = "excluded_by_schedule"


def excluded_ids(schedule: Schedule, stage: str, pass_number: int) -> list[str]:
    """The sorted ids that one pass must leave out. Passes count from 1."""
    ids_by_pass = schedule.get(stage, {})
    on_every_pass = ids_by_pass.get("*", [])
    on_this_pass = ids_by_pass.get(str(pass_number), [])
    return sorted({*on_every_pass, *on_this_pass})


def _agrees(reported: object, expected: list[str]) -> bool:
    """Whether a pass's report is right. It may give the ids, or only their count."""
    if not reported:
        return not expected
    if as_list(reported):
        return sorted(as_texts(reported)) == expected
    return reported == len(expected)


def _first_fault(schedule: Schedule, stage: str, passes: list[object]) -> str:
    """How a stage first departs from the schedule. Empty if it never does."""
    if not passes:
        return "the record has no such stage of passes"
    for pass_number, one_pass in enumerate(passes, 1):
        expected = excluded_ids(schedule, stage, pass_number)
        reported = as_object(one_pass).get(_REPORT_FIELD)
        if not _agrees(reported, expected):
            return (
                f"pass {pass_number}: it is {value_text(reported)}, "
                f"but the schedule excludes {len(expected)}"
            )
    return ""


def check(schedule: Schedule, record: Object) -> list[InvariantResult]:
    """Check, stage by stage, that a record left out what the schedule says."""
    stages = list(schedule)
    # A stage that the schedule does not name must report that it left out nothing.
    for stage, passes in record.items():
        reports = any(_REPORT_FIELD in as_object(entry) for entry in as_list(passes))
        if reports and stage not in schedule:
            stages.append(stage)

    results: list[InvariantResult] = []
    for stage in stages:
        rule = f"{stage}: {_REPORT_FIELD} follows the schedule"
        fault = _first_fault(schedule, stage, as_list(record.get(stage)))
        results.append(InvariantResult(rule, fault))
    return results
