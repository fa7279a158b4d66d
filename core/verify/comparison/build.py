"""Making a claim's comparison from its files."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from ...base.files.source import Source
from ...base.values import as_object, lower_keys
from ...config.verify import VerifySettings
from ..evidence.audited_variants import tag_named
from ..evidence.judgments import named_variant
from ..models import Claim, Variant
from . import files, flags, pairing, ranking, shapes
from .kinds import Topic, mark_kinds
from .main_results import main_result_files
from .models import MetricComparison, RawMetric, VariantNumbers


def _audit_contents(
    source: Source, claim: Claim, variant: Variant
) -> Iterator[tuple[Path, object]]:
    """Yield the variant audits that are about this variant alone."""
    tags = [each.tag for each in claim.evidence.variants]
    for audit in claim.evidence.variant_audits.present:
        path = source.root / audit.verdict.path
        content = files.audit_content(files.content_of(source, path))
        subject = tag_named(tags, named_variant(as_object(content)))
        if subject == variant.tag or len(tags) == 1:
            yield path, content


def _values_of(source: Source, claim: Claim, variant: Variant) -> list[RawMetric]:
    """Every value of a variant, placed in its table and joined with its spread."""
    contents = {
        path: (variant.folder, path in variant.judgment_files)
        for path in files.files_of(source, variant)
    }
    audits = dict(_audit_contents(source, claim, variant))
    for path in audits:
        contents[path] = (claim.evidence.folder or source.root, True)

    metrics: list[RawMetric] = []
    for path, (folder, is_judgment) in contents.items():
        room = files.MAX_VALUES - len(metrics)
        if room < 0:
            break
        content = audits[path] if path in audits else files.content_of(source, path)
        if is_judgment and variant.is_own:
            # Its result has the same intervals, beside the numbers that they are of.
            content = as_object(content) | {"intervals": list[object]()}
        name = source.relative(path).removeprefix(f"{source.relative(folder)}/")
        in_file = files.metrics_in(name, content, room, is_in_judgment=is_judgment)
        shapes.mark_tables(content, in_file)
        shapes.mark_spreads(in_file)
        metrics += in_file
    return metrics


def _own_part(content: object, claim_id: str) -> object:
    """The part of a results file that is under the claim's id, or else all of it."""
    fields = lower_keys(as_object(content))
    return fields.get(claim_id.lower(), content)


def _main_numbers(
    source: Source, claim_id: str, paths: Sequence[Path]
) -> list[pairing.MainNumber]:
    metrics: list[RawMetric] = []
    for path in paths:
        content = _own_part(files.content_of(source, path), claim_id)
        in_file = files.metrics_in(source.relative(path), content, files.MAX_VALUES)
        shapes.mark_tables(content, in_file)
        metrics += in_file
    return pairing.main_numbers(metrics)


def _control_numbers(
    source: Source, claim: Claim, variant: Variant
) -> list[pairing.MainNumber]:
    """The numbers of the control that has the variant's seeds and settings, if any."""
    control = claim.evidence.control(variant.control)
    if control is None or control.main_result is None:
        return []
    return _main_numbers(source, claim.id, [control.main_result])


def _text_under(metrics: Iterable[RawMetric], *names: str) -> str:
    for metric in metrics:
        if metric.name.lower() in names and isinstance(metric.value, str):
            return metric.value
    return ""


def compare(
    source: Source,
    settings: VerifySettings,
    claim: Claim,
    *,
    is_only_claim: bool = False,
) -> MetricComparison:
    """Compare a claim's variants with its main experiment.

    For a tree's only claim, any results file that the plan names is its own.
    """
    variants = claim.evidence.variants
    by_tag = {variant.tag: _values_of(source, claim, variant) for variant in variants}
    own_settings = settings.claim(claim.id)
    every_value = chain.from_iterable(by_tag.values())
    judged_by = _text_under(every_value, "success_criterion", "criterion")
    criterion = own_settings.criterion or claim.criterion or judged_by
    topic = Topic.of(criterion, claim.main_metric)
    main_files: list[Path] = []
    if variants:
        main_files = main_result_files(
            source, claim, own_settings.results, is_only_claim=is_only_claim
        )
    main_numbers = _main_numbers(source, claim.id, main_files)

    controls: dict[str, str] = {}
    for variant in variants:
        metrics = by_tag[variant.tag]
        mark_kinds(metrics, topic)
        of_control = _control_numbers(source, claim, variant)
        if of_control:
            controls[variant.tag] = variant.control
        pairing.mark_pairs(metrics, of_control or main_numbers)
        ranking.mark_repeats(metrics)
        flags.mark_flags(metrics, claim.main_metric)
    flags.mark_copies(by_tag)

    compared: list[VariantNumbers] = []
    for variant in variants:
        metrics = ranking.ranked(by_tag[variant.tag])
        compared.append(
            VariantNumbers(
                variant=variant,
                metrics=tuple(metrics),
                tables=tuple(shapes.tables_of(metrics)),
                flags=flags.variant_flags(variant, metrics),
                sentence=_text_under(metrics, "variant_metric"),
                claim_folder=claim.evidence.folder,
                control=controls.get(variant.tag, ""),
            )
        )
    return MetricComparison(
        claim.id, claim.statement, criterion, claim.main_metric, tuple(compared)
    )
