"""The engine's own records inside a claim's folder, and setting artifacts aside."""

import os
from pathlib import Path

from ...base import clock
from ...base.files.records import Record
from ...base.files.write import move
from ...workspace.roots import Workspace
from .. import layout
from ..roles.questions import Finding, Implementation, Swap

PLAN_FILE = "plan.json"
VARIANT_FILE = "variant.json"
REVIEW_FILE = "review.json"
REVIEW_MARKER = ".code_review_passed"
RESULT_FILE = "result.json"
COST_FILE = "cost.json"
VERDICT_FILE = "verdict.json"


class SwapPlan(Record):
    """<claim>/plan.json. `objections` are the reviewer's that still stand, by tag."""

    swaps: list[Swap]
    from_catalogue: list[str] = []
    chosen_by: str
    reviewed_by: str | None = None
    rounds: int = 0
    objections: dict[str, str] = {}
    history: list[str] = []


class VariantRecord(Record):
    """variant.json: what is run. `recipe` digests the settings it was made from; `nonce` names its runs."""

    claim: str
    swap: Swap
    implementation: Implementation
    recipe: str
    nonce: str
    backend: str
    model: str | None = None


class CodeReview(Record):
    """review.json, for the implementation with this `digest`. With `failure`, no reviewer answered."""

    digest: str
    rounds: int
    findings: list[Finding] = []
    failure: str = ""
    backend: str
    model: str | None = None


def set_aside(workspace: Workspace, *paths: Path) -> Path:
    """Move what exists of `paths` under verify/.set-aside/, keeping its place. Returns the folder."""
    folder = (
        workspace.root
        / layout.SET_ASIDE
        / f"{clock.compact(clock.now())}-{os.urandom(2).hex()}"
    )
    for path in filter(os.path.lexists, paths):
        move(path, folder / workspace.relative(path).removeprefix(f"{layout.VERIFY}/"))
    return folder


def has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0
