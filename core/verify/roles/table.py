"""The eight roles: for each its types, its rules, and its instructions to a model or a person."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ...base.files.records import Model
from ...config.verify import RoleName
from . import builtin
from . import questions as q
from .audit import audit

Q = TypeVar("Q", bound=Model)
A = TypeVar("A", bound=Model)


@dataclass(frozen=True)
class Role(Generic[Q, A]):
    name: RoleName
    question: type[Q]
    answer: type[A]
    rules: Callable[[Q], A]
    instructions: str

    def accept(self, question: Q, data: object) -> A:
        """Raises ValueError for an answer that does not fit its question."""
        answer = self.answer.model_validate(data)
        if check := getattr(question, "check", None):
            check(answer)
        return answer


EXTRACT = Role(
    "extract",
    q.ExtractQuestion,
    q.Extraction,
    builtin.extract,
    "For each claim, say what the main experiment's report concluded, and quote the deciding number. Report its "
    "conclusion and not your own. Partial, mixed or inconclusive support is not-supported.",
)
AUDIT = Role(
    "audit",
    q.AuditQuestion,
    q.AuditAnswer,
    audit,
    "Audit the evidence for this one claim, whichever way it came out. An experiment audit has six checks. "
    "gt_provenance: fail if the labels derive from a model's output. score_normalization: fail if a metric is divided "
    "by the model's own maximum or mean. result_existence: fail if a cited number is not in the results. dead_code: "
    "warn if a metric function is never called. scope: warn if the wording outruns the seeds or cases. eval_type: "
    "warn for a synthetic or proxy evaluation. A mechanism audit has one check, steering_coefficient_sweep, which is "
    "n/a without an additive intervention on internal representations. It wants the coefficient's unit, a capability "
    "metric beside it, a value locked on the plateau, a random-direction control and a consistent sign. Only a run "
    "that missed its criterion must also have swept 5 or more values, 0 included, over a 30-fold range. Cite file and "
    "line. Where the material does not let you decide, say not_checked and never pass.",
)
PICK = Role(
    "pick",
    q.PickQuestion,
    q.Pick,
    builtin.pick,
    "Only `limit` claims can be stress-tested. Pick those on which the work's conclusions depend most, and say why. "
    "The order of the list means nothing.",
)
SWAPS = Role(
    "swaps",
    q.SwapsQuestion,
    q.Swaps,
    builtin.swaps,
    "Choose one swap for each dimension: the one most likely to expose the claim if it is an accident of the main "
    "set-up. Take it from the catalogue if a good one is there, and avoid rejected ones. Justify each. A method swap "
    "must carry the claim's family, if the claim has one.",
)
CRITIQUE = Role(
    "critique",
    q.CritiqueQuestion,
    q.Critique,
    builtin.critique,
    "Review this plan before GPU time is spent. Reject a swap that is cosmetic, that leaves the likely confound in "
    "place, or whose disagreement would teach nothing, and offer a stronger one in the same dimension. Then order the "
    "tags by how much an agreeing result would convince you.",
)
IMPLEMENT = Role(
    "implement",
    q.ImplementQuestion,
    q.Implementation,
    builtin.implement,
    "Make the smallest change to the main experiment that carries out the swap. Keep its seeds, its other settings, "
    "its labels and its metric. Give a list of arguments that writes the main experiment's JSON fields to {result}. "
    "Change no existing file: put new code in `files`, and refer to it as {dir}/NAME. Mend any findings.",
)
REVIEW = Role(
    "review",
    q.ReviewQuestion,
    q.Review,
    builtin.review,
    "Review this variant against the main experiment. Look for changes beyond the swap, settings that differ without "
    "a word, labels that are not the dataset's, a metric computed another way, and leakage. A finding is critical if "
    "it would make the comparison meaningless. Give the cure with each. No findings is a valid answer.",
)
JUDGE = Role(
    "judge",
    q.JudgeQuestion,
    q.Judgment,
    builtin.judge,
    "Does this result, taken alone, support the claim as stated? Apply the criterion where there is one. Answer pass "
    "only for plain support; partial support, or an effect of the wrong size, is fail.",
)
ROLES: dict[str, Role[Any, Any]] = {
    role.name: role
    for role in (EXTRACT, AUDIT, PICK, SWAPS, CRITIQUE, IMPLEMENT, REVIEW, JUDGE)
}
