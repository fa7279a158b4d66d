"""`gatedeck golden`."""

from collections.abc import Sequence
from pathlib import Path

import click

from ...core.base.text import count, number
from ...core.numeric.compare import Mismatch, value_text
from ...core.numeric.contraction.scan import ScanReport
from ...core.numeric.pinning import Pinning
from ...core.operations import goldens
from ...core.operations.goldens import GoldenChecked
from ..invocation import (
    FINITE,
    current_actor,
    current_workspace,
    exit_pass_or_fail,
    json_option,
)
from ..output import exit_if_waiting, inform, show, show_json, show_table

_MOST_LISTED = 25


@click.group()
def golden() -> None:
    """Catch a numerical change where it first appears.

    A golden is a record of known-good numbers. [numeric.NAME] in gatedeck.toml names
    one, and the command that should reproduce it.
    """


def _show_mismatches(mismatches: Sequence[Mismatch]) -> None:
    rows = [
        (
            mismatch.place,
            mismatch.field,
            value_text(mismatch.golden),
            value_text(mismatch.observed),
            mismatch.description,
        )
        for mismatch in mismatches[:_MOST_LISTED]
    ]
    header = ("Where", "Field", "Golden", "Observed", "Difference")
    show_table(header, rows, indent="  ")
    if len(mismatches) > _MOST_LISTED:
        show(f"  and {len(mismatches) - _MOST_LISTED} more")


def _show_pinnings(pinnings: Sequence[Pinning]) -> None:
    rows = [
        (
            pinning.field,
            pinning.allowance,
            f"{number(pinning.multiple, 3)}×",
            "pinned" if pinning.pinned else "NOT pinned",
        )
        for pinning in pinnings
    ]
    show_table(("Field", "Allowance", "The effect is", ""), rows, indent="  ")


def _explain(checked: GoldenChecked) -> None:
    verdict = checked.verdict
    comparison = verdict.comparison
    word = "pass" if verdict.passed else "reject"
    show(f"{word}: the observation {verdict.headline}")
    if comparison.differences:
        _show_mismatches(comparison.differences)
    for invariant in verdict.broken:
        show(f"  broken: {invariant.rule}: {invariant.fault}")
    if verdict.contraction_text:
        show(f"  contraction: {verdict.contraction_text}")
    if comparison.new_fields:
        new_fields = ", ".join(comparison.new_fields[:_MOST_LISTED])
        show(f"  new, and not compared: {new_fields}")
    if checked.pinnings:
        _show_pinnings(checked.pinnings)


@golden.command()
@click.argument("golden_or_harness", metavar="[GOLDEN|NAME]", required=False)
@click.argument("observed", type=click.Path(path_type=Path), required=False)
@click.option(
    "--strict",
    is_flag=True,
    help="Also compare each SHA-256, and use the tight tolerance.",
)
@click.option(
    "--harness",
    "harness_name",
    metavar="NAME",
    help="With two files: also check the invariants of [numeric.NAME].",
)
@click.option(
    "--effect",
    type=FINITE,
    help="Say whether the tolerance can pin a change of this size.",
)
@json_option
def check(
    golden_or_harness: str | None,
    observed: Path | None,
    strict: bool,
    harness_name: str | None,
    effect: float | None,
    as_json: bool,
) -> None:
    """Compare a record with its golden.

    Give the two files, or the NAME of a [numeric.NAME], whose command is then run.
    """
    workspace = current_workspace()
    if golden_or_harness and observed:
        checked = goldens.check_files(
            workspace,
            Path(golden_or_harness),
            observed,
            strict=strict,
            invariants_of=harness_name,
            effect=effect,
        )
    else:
        name = golden_or_harness or harness_name
        checked = goldens.check_harness(
            workspace, current_actor(), name, strict=strict, effect=effect
        )
    if as_json:
        show_json(checked)
    else:
        _explain(checked)
    exit_pass_or_fail(checked.verdict.passed)


@golden.command()
@click.argument("name", metavar="[NAME]", required=False)
@json_option
def repro(name: str | None, as_json: bool) -> None:
    """Run a golden's command twice in fresh folders, and compare the bytes."""
    result = goldens.reproduce(current_workspace(), current_actor(), name)
    if as_json:
        show_json(result)
    else:
        if result.passed:
            show("pass: the runs are identical")
        else:
            show(f"reject: the runs differ in {', '.join(result.differing)}")
        rows = [
            (output.name, output.first[:16], output.second[:16])
            for output in result.outputs
        ]
        show_table((), rows, indent="  ")
    exit_pass_or_fail(result.passed)


@golden.command("update")
@click.argument("name", metavar="[NAME]", required=False)
@click.option("--reason", required=True, help="What changed on purpose.")
@click.option(
    "--no-wait", is_flag=True, help="Exit 3 at the checkpoint instead of blocking."
)
@json_option
def update_golden(name: str | None, reason: str, no_wait: bool, as_json: bool) -> None:
    """Replace a golden, after two identical runs and an approval of the diff."""
    result = goldens.update(
        current_workspace(),
        current_actor(),
        name,
        reason,
        wait=not no_wait,
        inform=inform,
    )
    if as_json:
        show_json(result)
    exit_if_waiting(result.waiting_on)
    if result.approved_by:
        inform(f"wrote {result.golden}; commit it with the reason")
    else:
        inform(f"{result.golden} is already what its command writes")


def _show_scan(report: ScanReport) -> None:
    fused = sum(artifact.fused for artifact in report.artifacts)
    show(f"{report.verdict}: {count(fused, 'fused instruction')} found")
    for artifact in report.artifacts:
        architectures = " ".join(artifact.architectures)
        sha256 = artifact.sha256 or ""
        show(f"  {artifact.verdict:<9}  {artifact.path}  {architectures}  {sha256}")
        details = [*artifact.examples[:3], *artifact.unread[:3]]
        show_table((), [(detail,) for detail in details], indent=" " * 13)
    for architecture, proof in report.controls.items():
        show(f"  negative control for {architecture}: {proof}")


@golden.command()
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "--require",
    "required",
    metavar="GLOB",
    multiple=True,
    help="An artifact that must be among them.",
)
@click.option(
    "--objdump", metavar="PROGRAM", help="Default: objdump, then llvm-objdump."
)
@click.option(
    "--require-control",
    is_flag=True,
    help="An architecture with no negative control is unchecked.",
)
@json_option
def fma(
    paths: tuple[Path, ...],
    required: tuple[str, ...],
    objdump: str | None,
    require_control: bool,
    as_json: bool,
) -> None:
    """Reject fused multiply-adds in binaries, and in whatever holds them."""
    report = goldens.scan(paths, required, objdump, require_control)
    if as_json:
        show_json(report)
    else:
        _show_scan(report)
    goldens.require_checked(report)
    exit_pass_or_fail(report.verdict == "pass")
