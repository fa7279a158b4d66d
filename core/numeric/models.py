"""What gatedeck stores about a harness: its latest observations, and update plans."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from ..base.files.records import Model, Record
from ..config.numeric import Schedule
from ..workspace.roots import Workspace

UPDATE_KIND = "golden-update"

# Who ran the producer. The gate's observation is stored apart from that of `golden
# check`, because it describes an edit that may since have been put aside.
Origin = Literal["check", "gate"]


class BinaryScan(Model):
    """What the contraction scan found in a harness's binaries."""

    # The setting `binaries`, as it was then.
    binaries: list[str]
    verdict: Literal["pass", "reject", "unchecked"]
    # The first fused instruction, or else the first thing that was not read.
    finding: str
    # Of each artifact, by its path. None if it could not be read.
    sha256: dict[str, str | None]
    # The outcome of the negative control, by architecture.
    controls: dict[str, str]


class Observation(Record):
    """The latest run of a producer: the record that it wrote, or why there is none."""

    at: datetime
    commit: str | None
    # Whether that check asked for the strict tier.
    strict: bool
    # The schedule that the producer was given.
    exclusions: Schedule
    # The producer's JSON. It is kept as text, so that a NaN in it survives.
    record: str = ""
    failure: str = ""
    scan: BinaryScan | None = None


class UpdatePlan(Record):
    """The plan of a `golden-update` checkpoint.

    It holds both records in full, so that whoever shows it works out the diff itself.
    """

    harness: str
    # The golden's path, as the settings give it.
    golden: str
    reason: str
    # The golden's text now, or None if there is no golden yet.
    old: str | None
    # The text that would replace it.
    new: str
    # The SHA-256 of each output, on which two fresh runs agreed.
    outputs: dict[str, str]
    exclusions: Schedule


def observations_folder(workspace: Workspace) -> Path:
    return workspace.state / "numeric"


def observation_path(workspace: Workspace, harness: str, origin: Origin) -> Path:
    return observations_folder(workspace) / harness / f"{origin}.json"
