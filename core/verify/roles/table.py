"""The eight roles, in the order in which a verification first needs them.

Review checkpoints hash the instructions, so rewording one asks open questions anew.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ...base.files.records import Model
from ...config.verify import RoleName
from . import builtin, questions
from .audit import audit

# A role's question, and its answer.
Q = TypeVar("Q", bound=Model)
A = TypeVar("A", bound=Model)


@dataclass(frozen=True)
class Role(Generic[Q, A]):
    """One kind of judgment, with all that any back end needs to make it."""

    name: RoleName
    question: type[Q]
    answer: type[A]
    # How the `rules` back end answers.
    rules: Callable[[Q], A]
    # What a model, an agent or the operator is told to do.
    instructions: str
    # What only a model or an agent is told, since only they are given attachments.
    further_instructions: str = ""

    @property
    def model_instructions(self) -> str:
        return f"{self.instructions} {self.further_instructions}".rstrip()

    def accept(self, question: Q, data: object) -> A:
        """Return `data` as an answer, or raise ValueError if it does not fit."""
        answer = self.answer.model_validate(data)
        # Some questions ask nothing of an answer beyond its type.
        check = getattr(question, "check", None)
        if check:
            check(answer)
        return answer


EXTRACT = Role(
    name="extract",
    question=questions.ExtractQuestion,
    answer=questions.Extraction,
    rules=builtin.extract,
    instructions=(
        "For each claim, say what the main experiment's report concluded, and quote "
        "the deciding number. Report its conclusion and not your own. Partial, mixed "
        "or inconclusive support is not-supported."
    ),
)
AUDIT = Role(
    name="audit",
    question=questions.AuditQuestion,
    answer=questions.AuditAnswer,
    rules=audit,
    instructions=(
        "Audit the evidence for this one claim, whichever way it came out. An "
        "experiment audit has six checks. gt_provenance: fail if the labels derive "
        "from a model's output. score_normalization: fail if a metric is divided by "
        "the model's own maximum or mean. result_existence: fail if a cited number is "
        "not in the results. dead_code: warn if a metric function is never called. "
        "scope: warn if the wording outruns the seeds or cases. eval_type: warn for a "
        "synthetic or proxy evaluation. A mechanism audit has one check, "
        "steering_coefficient_sweep, which is n/a without an additive intervention on "
        "internal representations. It wants the coefficient's unit, a capability "
        "metric beside it, a value locked on the plateau, a random-direction control "
        "and a consistent sign. Only a run that missed its criterion must also have "
        "swept 5 or more values, 0 included, over a 30-fold range. Cite file and line. "
        "Where the material does not let you decide, say not_checked and never pass."
    ),
    further_instructions=(
        "Give every check: a verdict without checks counts as not checked. An "
        "experiment audit has a seventh, leakage: fail if test data or its labels "
        "reach training, preprocessing, feature selection or the choice of a model or "
        "threshold, or if the same item is on both sides of the split. `attachments` "
        "has the runs' logs and tables. See that they bear out the results. A long "
        "text is cut in its middle to fit a budget, and says so there."
    ),
)
PICK = Role(
    name="pick",
    question=questions.PickQuestion,
    answer=questions.Pick,
    rules=builtin.pick,
    instructions=(
        "Only `limit` claims can be stress-tested. Pick those on which the work's "
        "conclusions depend most, and say why. The order of the list means nothing."
    ),
)
SWAPS = Role(
    name="swaps",
    question=questions.SwapsQuestion,
    answer=questions.Swaps,
    rules=builtin.swaps,
    instructions=(
        "Choose one swap for each dimension: the one most likely to expose the claim "
        "if it is an accident of the main set-up. Take it from the catalogue if a good "
        "one is there, and avoid rejected ones. Justify each. A method swap must carry "
        "the claim's family, if the claim has one."
    ),
)
CRITIQUE = Role(
    name="critique",
    question=questions.CritiqueQuestion,
    answer=questions.Critique,
    rules=builtin.critique,
    instructions=(
        "Review this plan before GPU time is spent. Reject a swap that is cosmetic, "
        "that leaves the likely confound in place, or whose disagreement would teach "
        "nothing, and offer a stronger one in the same dimension. Then order the tags "
        "by how much an agreeing result would convince you."
    ),
)
IMPLEMENT = Role(
    name="implement",
    question=questions.ImplementQuestion,
    answer=questions.Implementation,
    rules=builtin.implement,
    instructions=(
        "Make the smallest change to the main experiment that carries out the swap. "
        "Keep its seeds, its other settings, its labels and its metric. Give a list of "
        "arguments that writes the main experiment's JSON fields to {result}. Change "
        "no existing file: put new code in `files`, and refer to it as {dir}/NAME. "
        "Mend any findings."
    ),
    further_instructions=(
        "If the claim has `seeds`, the command runs once for each: use {seed} in it."
    ),
)
REVIEW = Role(
    name="review",
    question=questions.ReviewQuestion,
    answer=questions.Review,
    rules=builtin.review,
    instructions=(
        "Review this variant against the main experiment. Look for changes beyond the "
        "swap, settings that differ without a word, labels that are not the dataset's, "
        "a metric computed another way, and leakage. A finding is critical if it would "
        "make the comparison meaningless. Give the cure with each. No findings is a "
        "valid answer."
    ),
)
JUDGE = Role(
    name="judge",
    question=questions.JudgeQuestion,
    answer=questions.Judgment,
    rules=builtin.judge,
    instructions=(
        "Does this result, taken alone, support the claim as stated? Apply the "
        "criterion where there is one. Answer pass only for plain support; partial "
        "support, or an effect of the wrong size, is fail."
    ),
)

ROLES: dict[str, Role[Any, Any]] = {
    role.name: role
    for role in (EXTRACT, AUDIT, PICK, SWAPS, CRITIQUE, IMPLEMENT, REVIEW, JUDGE)
}
