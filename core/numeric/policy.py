"""Holding a harness's binaries to the contraction policy that its golden declares.

A declaration only says what was intended. The evidence for "off" is a scan of the
binaries that finds no fused instruction. "on" and "fast" allow them, and need none.
"""

from pathlib import Path

from ..base.text import count
from ..config.numeric import HarnessSettings
from .contraction.scan import ScanReport, scan
from .golden import CONTRACTION_KEY, Golden
from .models import BinaryScan
from .verdict import GoldenVerdict


def _needs_scan(golden: Golden, settings: HarnessSettings) -> bool:
    return bool(settings.binaries) and golden.contraction == "off"


def current_scan(
    golden: Golden, settings: HarnessSettings, stored: BinaryScan | None
) -> BinaryScan | None:
    """A stored scan, if today's golden and settings still ask for that one."""
    if stored and stored.binaries == settings.binaries:
        return stored if _needs_scan(golden, settings) else None
    return None


def missing_evidence(verdict: GoldenVerdict, settings: HarnessSettings) -> str:
    """Why a verdict that would pass is unchecked instead. Empty if it stands."""
    if not verdict.passed or not settings.binaries:
        return ""
    if verdict.golden.contraction is None:
        return (
            f"`binaries` is set, but {settings.golden} declares no contraction policy; "
            f'have the producer write "{CONTRACTION_KEY}": "off", "on" or "fast", '
            "and run gatedeck golden update"
        )
    if not _needs_scan(verdict.golden, settings):
        return ""
    if verdict.scan is None:
        return "its binaries have not been scanned; run gatedeck golden check"
    if verdict.scan.verdict == "unchecked":
        return f"its binaries were not all scanned: {verdict.scan.finding}"
    return ""


def _paths(work_tree: Path, pattern: str) -> list[Path]:
    """What a path or glob names. If nothing, the pattern, for the scan to object to."""
    literal = work_tree / pattern
    if literal.exists():
        return [literal]
    return sorted(work_tree.glob(pattern)) or [literal]


def _finding(report: ScanReport) -> str:
    for artifact in report.artifacts:
        if artifact.fused:
            fused = count(artifact.fused, "fused instruction")
            return f"{artifact.path} has {fused}, such as {artifact.examples[0]}"
    return next(iter(report.all_faults), "")


def scan_binaries(
    golden: Golden, settings: HarnessSettings, work_tree: Path
) -> BinaryScan | None:
    """Scan a harness's binaries as they are now. None if its policy needs no scan."""
    if not _needs_scan(golden, settings):
        return None
    paths = [path for name in settings.binaries for path in _paths(work_tree, name)]
    report = scan(paths, required=[], objdump=None, require_control=False)
    prefix = f"{work_tree}/"
    return BinaryScan(
        binaries=settings.binaries,
        verdict=report.verdict,
        finding=_finding(report).replace(prefix, ""),
        sha256={
            artifact.path.removeprefix(prefix): artifact.sha256
            for artifact in report.artifacts
        },
        controls=dict(report.controls),
    )
