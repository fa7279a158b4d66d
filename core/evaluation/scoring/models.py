"""What `eval score` is asked to do, and what it reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...config.evaluation import ScorerSettings
from ...workspace.roots import Workspace
from ..models import ScoredBy


@dataclass(frozen=True)
class ScoreRequest:
    """The arguments of `gatedeck eval score`."""

    input: Path
    scorers: Sequence[str] = ()  # by default, all that are configured
    # One Hugging Face scorer that is not in the config. `scorers` may then name it.
    model: ScorerSettings | None = None
    validation: bool = False  # write validation rows, not test rows
    wait: bool = True  # for the operator's approval
    here: bool = False  # keep the free scorers off Slurm

    def arguments(self, workspace: Workspace, scorers: Sequence[str]) -> list[str]:
        """Spell the gatedeck command that scores this input with these scorers."""
        path = workspace.relative(self.input)
        if path.startswith("-"):  # it would be taken for an option
            path = f"./{path}"
        arguments = ["eval", "score", path]
        arguments += [f"--scorer={name}" for name in scorers]
        if self.validation:
            arguments.append("--val")
        return arguments


@dataclass(frozen=True)
class ScorerOutcome:
    """What one scorer did with the input. Its fields are printed as JSON."""

    scorer: str
    rows: int
    unscored: int  # rows that were refused, or whose call failed
    path: str | None  # the prediction file; None if every call failed
    failure: str = ""  # why the first row failed, or else why the first was refused
    refused: int = 0  # those of the unscored rows that will not be sent again
    # The rows of each class, and how many of them are unscored.
    positives: int = 0
    negatives: int = 0
    unscored_positives: int = 0
    unscored_negatives: int = 0
    scored_by: ScoredBy | None = None
