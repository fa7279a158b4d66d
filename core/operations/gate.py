"""Running a domain's gate. It runs on every commit, so this imports nothing else."""

from ..loops.gate.actions import run_gate
from ..loops.gate.models import GateRequest

__all__ = ["GateRequest", "run_gate", "subject_of"]


def subject_of(commit_message: str) -> str:
    """The first line of a commit message that is neither blank nor a comment."""
    for line in commit_message.split("\n"):
        if line.strip() and not line.startswith("#"):
            return line
    return ""
