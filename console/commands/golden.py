"""`gatedeck golden`."""

from pathlib import Path

import click

from ...core.base.errors import Unchecked
from ...core.base.files.read import read_object
from ...core.base.files.records import FORMAT
from ...core.base.text import count, number
from ...core.numeric import harness, update
from ...core.numeric.compare import Pinning, pinning, value_text
from ...core.numeric.contraction.scan import scan
from ...core.numeric.golden import read_golden
from ...core.numeric.verdict import GoldenVerdict, judge
from ..invocation import FINITE, current_workspace, finish, json_option
from ..output import inform, reporting_wait, show, show_json, show_table

_SHOWN = 25


def _harness(name: str | None) -> harness.Harness:
    workspace = current_workspace()
    return harness.find_harness(workspace, workspace.config(), name)


@click.group()
def golden() -> None:
    """Catch a numerical change where it first appears."""


def _explain(verdict: GoldenVerdict, pins: list[Pinning]) -> None:
    differences = verdict.comparison.differences
    show(
        f"{'pass' if verdict.passed else 'reject'}: the observation {verdict.headline}"
    )
    if differences:
        rows = [
            (d.place, d.field, value_text(d.golden), value_text(d.observed), d.how)
            for d in differences[:_SHOWN]
        ]
        show_table(
            ("Where", "Field", "Golden", "Observed", "Difference"), rows, indent="  "
        )
    if len(differences) > _SHOWN:
        show(f"  and {len(differences) - _SHOWN} more")
    for checked in verdict.broken:
        show(f"  broken: {checked.rule}: {checked.fault}")
    if verdict.comparison.new_fields:
        show(
            f"  new, and not compared: {', '.join(verdict.comparison.new_fields[:_SHOWN])}"
        )
    if pins:
        rows = [
            (
                p.field,
                p.allowance,
                f"{number(p.multiple, 3)}×",
                "pinned" if p.pinned else "NOT pinned",
            )
            for p in pins
        ]
        show_table(("Field", "Allowance", "The effect is", ""), rows, indent="  ")


@golden.command()
@click.argument("first", metavar="[GOLDEN|HARNESS]", required=False)
@click.argument("observed", type=click.Path(path_type=Path), required=False)
@click.option(
    "--strict",
    is_flag=True,
    help="Also compare each SHA-256, and use the tight tolerance.",
)
@click.option(
    "--harness",
    "rules",
    metavar="NAME",
    help="With two files: also check this harness's invariants.",
)
@click.option(
    "--effect",
    type=FINITE,
    help="Say whether the tolerance can pin a change of this size.",
)
@json_option
def check(
    first: str | None,
    observed: Path | None,
    strict: bool,
    rules: str | None,
    effect: float | None,
    as_json: bool,
) -> None:
    """Compare two records, or run a harness's producer and compare its record."""
    if first and observed:
        settings = _harness(rules).settings if rules else None
        verdict = judge(
            read_golden(Path(first)), read_object(observed), strict, settings
        )
    else:
        verdict = harness.check(_harness(first or rules), strict)
    pins = (
        []
        if effect is None
        else pinning(verdict.golden, effect, verdict.comparison.tier)
    )
    if as_json:
        show_json(verdict.as_json() | {"effect": pins})
    else:
        _explain(verdict, pins)
    finish(verdict.passed)


@golden.command()
@click.argument("name", metavar="[HARNESS]", required=False)
@json_option
def repro(name: str | None, as_json: bool) -> None:
    """Run the producer twice in fresh folders, and compare its outputs byte for byte."""
    runs = harness.reproduce(_harness(name))
    outputs = [
        {"name": key, "first": sha, "second": runs.second.hashes[key]}
        for key, sha in runs.first.hashes.items()
    ]
    if as_json:
        verdict = "reject" if runs.differing else "pass"
        show_json(
            {
                "format": FORMAT,
                "verdict": verdict,
                "differing": runs.differing,
                "outputs": outputs,
            }
        )
    else:
        show(
            f"reject: the runs differ in {', '.join(runs.differing)}"
            if runs.differing
            else "pass: the runs are identical"
        )
        show_table(
            (),
            [(row["name"], row["first"][:16], row["second"][:16]) for row in outputs],
            indent="  ",
        )
    finish(not runs.differing)


@golden.command("update")
@click.argument("name", metavar="[HARNESS]", required=False)
@click.option("--reason", required=True, help="What changed on purpose.")
@click.option(
    "--no-wait", is_flag=True, help="Exit 3 at the checkpoint instead of blocking."
)
@json_option
def update_golden(name: str | None, reason: str, no_wait: bool, as_json: bool) -> None:
    """Replace a golden, after two identical runs and the operator's approval of the diff."""
    chosen = _harness(name)
    with reporting_wait(as_json):
        approval = update.update(chosen, reason, wait=not no_wait, inform=inform)
    path = chosen.settings.golden
    inform(
        f"wrote {path}; commit it with the reason"
        if approval
        else f"{path} is already what the producer writes"
    )
    if as_json:
        show_json(
            {
                "format": FORMAT,
                "status": "updated" if approval else "unchanged",
                "checkpoint": approval,
            }
        )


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
    """Reject fused multiply-add instructions in binaries, archives, folders and wheels."""
    report = scan(paths, required, objdump, require_control)
    faults = [
        *report.faults,
        *(f"{found.path} {found.fault}" for found in report.artifacts if found.fault),
    ]
    if as_json:
        show_json(report.as_json())
    else:
        show(
            f"{report.verdict}: {count(sum(found.fused for found in report.artifacts), 'fused instruction')} found"
        )
        for found in report.artifacts:
            show(
                f"  {found.verdict:<9}  {found.path}  {' '.join(found.architectures)}  {found.sha256 or ''}"
            )
            show_table(
                (), [(example,) for example in found.examples[:3]], indent=" " * 13
            )
        for architecture, proof in report.controls.items():
            show(f"  negative control for {architecture}: {proof}")
    if report.verdict == "unchecked":
        raise Unchecked(f"unchecked: {'; '.join(faults[:5])}")
    finish(report.verdict == "pass")
