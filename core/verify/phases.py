"""The eleven phases of a verification."""

from enum import IntEnum


class Phase(IntEnum):
    """A step of the pipeline. Its number is stored in RUN.json and shown to users."""

    # Stage 1: can the main experiment be trusted?
    IDENTIFY_TARGETS = 1
    AUDIT_MAIN = 2

    # Stage 2: make variants of it, and run them.
    PICK_AND_PLAN = 3
    CRITIQUE = 4
    IMPLEMENT = 5
    REVIEW_CODE = 6
    DEPLOY = 7

    # Stage 3: what do the variants show?
    JUDGE = 8
    AUDIT_VARIANTS = 9
    ROBUSTNESS = 10
    REPORT = 11

    @property
    def stage(self) -> int:
        if self <= Phase.AUDIT_MAIN:
            return 1
        if self <= Phase.DEPLOY:
            return 2
        return 3
