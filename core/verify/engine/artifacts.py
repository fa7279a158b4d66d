"""The files that the engine keeps in a claim's folder, and setting old ones aside."""

import os
from pathlib import Path

from pydantic import Field

from ...base import clock
from ...base.files.records import Record, is_empty
from ...base.files.write import move
from ...workspace.roots import Workspace
from .. import layout
from ..roles.questions import Implementation, ReviewFinding, Swap

# In a claim's folder.
CLAIM_FILE = "claim.json"
PLAN_FILE = "plan.json"
PLAN_MARKDOWN = "PLAN.md"
VARIANTS_FOLDER = "variants"

# In the folder of a variant or a control, besides those that `layout` names.
CONFIG_FILE = "config.yaml"
RUN_SCRIPT = "run.sh"
REVIEW_FILE = "review.json"
REVIEW_MARKER = ".code_review_passed"
LOG_FILE = "run.log"


class SwapPlan(Record):
    """plan.json: the swaps that will test one claim, and what the critique said.

    A swap is known by its tag, such as `model-swap-big`, which also names its folder.
    """

    swaps: list[Swap]
    # The tags of the swaps that came from `[[verify.swaps]]` in gatedeck.toml.
    from_catalogue: list[str] = []
    chosen_by: str
    # None until a critique has been carried through.
    reviewed_by: str | None = None
    rounds: int = 0
    # The critique's reasons against swaps that are still in the plan, by tag.
    objections: dict[str, str] = {}
    # The same for the swaps that it has had taken out.
    rejected: dict[str, str] = {}
    history: list[str] = []


class VariantRecord(Record):
    """variant.json: the command and the code that carry out one swap."""

    claim: str
    swap: Swap
    implementation: Implementation
    # A digest of the settings that it was made from, to notice when they change.
    recipe: str
    # Part of its runs' ids, so that it never takes over a set-aside variant's runs.
    nonce: str
    backend: str
    model: str | None = None
    # Approvals are bound to this file, so the fields below are left out while empty.
    seeds: list[int] = Field(default=[], exclude_if=is_empty)
    # The `read` setting, with the parameters filled in.
    read: str = Field(default="", exclude_if=is_empty)
    # The tag of the control that it is compared with, in place of the main results.
    control: str = Field(default="", exclude_if=is_empty)
    # Whether an approval also covers the local modules that its inputs import.
    binds_imports: bool = Field(default=False, exclude_if=is_empty)


class CodeReview(Record):
    """review.json: what the reviewer found in the implementation with this `digest`."""

    digest: str
    rounds: int
    findings: list[ReviewFinding] = []
    # Why no reviewer answered. Empty if one did.
    failure: str = ""
    backend: str
    model: str | None = None


def new_set_aside_folder(workspace: Workspace) -> Path:
    """An unused path under verify/.set-aside/. The folder is not made yet."""
    name = f"{clock.compact(clock.now())}-{os.urandom(2).hex()}"
    return workspace.root / layout.SET_ASIDE / name


def set_aside(workspace: Workspace, *paths: Path) -> Path:
    """Move those of `paths` that exist into a new set-aside folder, and return it.

    Results cost GPU time, so the engine moves them where it might have deleted them.
    """
    folder = new_set_aside_folder(workspace)
    for path in paths:
        if os.path.lexists(path):
            within_verify = workspace.relative(path).removeprefix(f"{layout.VERIFY}/")
            move(path, folder / within_verify)
    return folder
