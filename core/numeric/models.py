"""The harness's own files: the latest observation, and the plan of a `golden-update` checkpoint."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from ..base.files.records import Record
from ..config.numeric import Schedule
from ..workspace.roots import Workspace

UPDATE_KIND = "golden-update"
# The gate's observation is kept apart, because it is of an edit that may since have been put aside.
Origin = Literal["check", "gate"]


class Observation(Record):
    """`record` is the producer's JSON as text, which keeps any NaN. Without one, `failure` says why."""

    at: datetime
    commit: str | None
    strict: bool
    exclusions: Schedule
    record: str = ""
    failure: str = ""


class UpdatePlan(Record):
    """Both records in full, so that whoever looks works out the diff. `outputs` are the SHA-256 that both runs gave."""

    harness: str
    golden: str
    reason: str
    old: str | None
    new: str
    outputs: dict[str, str]
    exclusions: Schedule


def observation_path(workspace: Workspace, harness: str, origin: Origin) -> Path:
    return workspace.state / "numeric" / harness / f"{origin}.json"
