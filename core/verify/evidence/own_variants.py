"""What only the files of gatedeck's own variants and controls record."""

from dataclasses import replace

from ...base.values import Object, as_list, as_number, as_object, as_text
from ..layout import COST_FILE, RESULT_FILE, VARIANT_FILE, VERDICT_FILE
from ..models import SeedInterval, Variant
from .documents import DocumentReader


def _interval_in(fields: Object) -> SeedInterval | None:
    numbers = [as_number(fields.get(key)) for key in ("bound", "mean", "low", "high")]
    known = [number for number in numbers if number is not None]
    seeds = as_number(fields.get("seeds"))
    if seeds is None or len(known) < len(numbers):
        return None
    bound, mean, low, high = known
    quantity = as_text(fields.get("quantity"))
    sign = as_text(fields.get("sign"))
    return SeedInterval(quantity, sign, bound, mean, low, high, int(seeds))


def with_own_details(reader: DocumentReader, variant: Variant) -> Variant:
    """Add what variant.json, verdict.json and cost.json say besides the usual."""
    record = reader.object(variant.folder / VARIANT_FILE) or {}
    if "format" not in record:
        return variant
    verdict = reader.object(variant.folder / VERDICT_FILE) or {}
    cost = reader.object(variant.folder / COST_FILE) or {}
    intervals = [
        _interval_in(as_object(each)) for each in as_list(verdict.get("intervals"))
    ]
    # Until there is a result.json, the other files are those of a run under way.
    has_result = variant.folder / RESULT_FILE in variant.results
    return replace(
        variant,
        results=variant.results if has_result else (),
        metric=as_text(verdict.get("variant_metric")),
        intervals=tuple(interval for interval in intervals if interval),
        seeds_alike=verdict.get("seeds_alike") is True,
        swap=record.get("swap"),
        recipe=as_text(record.get("recipe")),
        criterion=as_text(verdict.get("criterion")),
        control=as_text(record.get("control")),
        shared_with=as_text(cost.get("shared_with")),
    )
