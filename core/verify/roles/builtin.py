"""The `rules` back end for every role but the audit. It is deterministic and offline.

Each role's function raises Undecided where it cannot answer.
"""

import re

from ...base.process import fill_placeholders
from ...config.verify import Dimension, Parameters
from ..criteria.models import CriterionError
from ..criteria.rules import evaluate, outcome_or_none
from ..layout import natural_order
from . import prose
from .checks import code
from .questions import (
    ClaimBrief,
    Confidence,
    Critique,
    CritiqueQuestion,
    Extraction,
    ExtractQuestion,
    Implementation,
    ImplementQuestion,
    JudgeQuestion,
    Judgment,
    MainVerdict,
    Objection,
    Pick,
    PickQuestion,
    Review,
    ReviewFinding,
    ReviewQuestion,
    Swap,
    Swaps,
    SwapsQuestion,
    Undecided,
    tag_of,
)

_LONGEST_QUOTE = 300
# These get their values only when a variant is launched.
_LAUNCH_PLACEHOLDERS = {"result", "dir", "python"}


def parameters_of(claim: ClaimBrief, swap: Swap) -> Parameters:
    """Return the main experiment's parameters, with the swap's laid over them."""
    if swap.parameters or swap.command:
        return claim.parameters | swap.parameters
    # A swap that says no more sets the parameter that is named after its dimension.
    return {**claim.parameters, swap.dimension: swap.name}


def fill_parameters(command: list[str], parameters: Parameters) -> list[str]:
    """Put parameters into a command. `{result}`, `{dir}` and `{python}` stay."""
    # `fill_placeholders` would otherwise put in this machine's interpreter.
    values = {"python": "{python}"}
    for name, value in parameters.items():
        # Booleans are spelt as in gatedeck.toml.
        values[name] = str(value).lower() if isinstance(value, bool) else str(value)
    return fill_placeholders(command, values)


def main_command(claim: ClaimBrief, settings: Parameters | None = None) -> list[str]:
    """Return the main experiment's command, with `settings` over its parameters."""
    return fill_parameters(claim.command, claim.parameters | (settings or {}))


def _variant_command(claim: ClaimBrief, swap: Swap) -> list[str]:
    return fill_parameters(swap.command or claim.command, parameters_of(claim, swap))


def changed_parameters(claim: ClaimBrief, parameters: Parameters) -> Parameters:
    """Return those of `parameters` that differ from the main experiment's."""
    return {
        name: value
        for name, value in parameters.items()
        if claim.parameters.get(name) != value
    }


def forced_settings(claim: ClaimBrief, swap: Swap) -> Parameters | None:
    """The settings that a swap changes besides the one that it is about.

    None if it changes several, and nothing tells which of them that is.
    """
    changed = changed_parameters(claim, parameters_of(claim, swap))
    others = {
        name: value
        for name, value in changed.items()
        if name != swap.dimension and str(value) != swap.name
    }
    if len(others) < len(changed) or swap.command:
        return others
    return None if len(changed) > 1 else {}


def _main_verdict(question: ExtractQuestion, claim: ClaimBrief) -> MainVerdict:
    sentences = prose.sentences_about(question.report, claim.id)
    supported = prose.stated_verdict(sentences, claim.id)
    measured = outcome_or_none(claim.criterion, question.results.get(claim.id))
    if supported is None:
        if measured is None:
            raise Undecided(
                "refine-logs/EXPERIMENT_RESULTS.md does not plainly say "
                f'"{claim.id} is supported" or "is not supported", '
                "and its criterion cannot be applied to a `results` file"
            )
        supported = measured.met

    metric = " ".join(sentences)[:_LONGEST_QUOTE]
    confidence: Confidence = "medium"
    if measured:
        metric = measured.metric
        if measured.met == supported:
            confidence = "high"
    return MainVerdict(
        main_experiment_verdict="supported" if supported else "not-supported",
        main_experiment_metric=metric,
        confidence=confidence,
    )


def extract(question: ExtractQuestion) -> Extraction:
    """Take each verdict from the report's words, or else from the claim's criterion."""
    verdicts = {claim.id: _main_verdict(question, claim) for claim in question.claims}
    return Extraction(verdicts=verdicts)


def pick(question: PickQuestion) -> Pick:
    """Pick the claims with the highest configured priority."""
    priority = {claim.id: claim.priority for claim in question.claims}
    ranked = sorted(natural_order(priority), key=lambda claim_id: -priority[claim_id])
    picked = ranked[: question.limit]
    passed_over = ranked[question.limit :]
    rationale = "the highest configured priority"
    if passed_over and priority[passed_over[0]] == priority[picked[-1]]:
        rationale += "; a tie went to the lowest id, which says nothing"
    return Pick(picked=picked, rationale=rationale)


def _choose_swap(question: SwapsQuestion, dimension: Dimension) -> Swap:
    claim = question.claim
    candidates = [swap for swap in question.catalogue if swap.dimension == dimension]
    if not candidates:
        wanted = f"{dimension} swap"
        if dimension == "method" and claim.family:
            wanted += f" in the family {claim.family}"
        raise Undecided(f"[[verify.swaps]] has no {wanted} for {claim.id}")
    for swap in candidates:
        if tag_of(swap) not in question.rejected:
            return swap
    return candidates[0]


def swaps(question: SwapsQuestion) -> Swaps:
    """Take the catalogue's first swap of each dimension, avoiding rejected ones."""
    chosen = [_choose_swap(question, dimension) for dimension in question.dimensions]
    return Swaps(swaps=chosen)


def _changes_nothing(claim: ClaimBrief, swap: Swap) -> bool:
    if not claim.command:
        return False
    return _variant_command(claim, swap) == main_command(claim)


def _replacement(question: CritiqueQuestion, dimension: Dimension) -> Swap | None:
    for swap in question.catalogue:
        if swap.dimension == dimension and not _changes_nothing(question.claim, swap):
            return swap
    return None


def _unused_parameters(claim: ClaimBrief, swap: Swap) -> str:
    """Name what a swap changes to no effect, since that may be a slip of the pen."""
    names = changed_parameters(claim, parameters_of(claim, swap))
    if not names:
        return ""
    return f" (the command has no {' or '.join(map(_placeholder, names))})"


def critique(question: CritiqueQuestion) -> Critique:
    """Reject each swap that leaves the experiment's command as it is."""
    reason = "it runs the very command of the main experiment, so it tests nothing"
    objections: list[Objection] = []
    for tag, swap in question.swaps.items():
        if _changes_nothing(question.claim, swap):
            better = _replacement(question, swap.dimension)
            why = reason + _unused_parameters(question.claim, swap)
            objections.append(Objection(tag=tag, reason=why, replacement=better))
    return Critique(rejected=objections)


def implement(question: ImplementQuestion) -> Implementation:
    """Put the swap's parameters into its own command, or else the experiment's."""
    claim = question.claim
    swap = question.swap
    if not swap.command and not claim.command:
        raise Undecided("[verify] has no `command`, and the swap has none of its own")

    changes: list[str] = []
    for name, value in changed_parameters(claim, parameters_of(claim, swap)).items():
        before = claim.parameters.get(name, "unset")
        changes.append(f"{name} from {before} to {value}")
    if swap.command:
        changes.append("the command")
    changed = ", ".join(changes) or "nothing"
    command = _variant_command(claim, swap)
    return Implementation(command=command, summary=f"Changes {changed}.")


def _placeholder(name: str) -> str:
    return "{" + name + "}"


def _command_findings(question: ReviewQuestion) -> list[ReviewFinding]:
    command = question.implementation.command
    findings: list[ReviewFinding] = []
    if command == main_command(question.claim):
        text = (
            "the command is the main experiment's own; does it use "
            f"{_placeholder(question.swap.dimension)} or the swap's parameters?"
        )
        findings.append(ReviewFinding(severity="critical", text=text))
    unfilled = set(re.findall(r"\{(\w+)\}", " ".join(command))) - _LAUNCH_PLACEHOLDERS
    if question.claim.seeds:
        unfilled.discard("seed")
    if unfilled:
        names = ", ".join(_placeholder(name) for name in sorted(unfilled))
        text = f"no value is given for {names}"
        findings.append(ReviewFinding(severity="major", text=text))
    return findings


def _swap_findings(claim: ClaimBrief, swap: Swap) -> list[ReviewFinding]:
    findings: list[ReviewFinding] = []
    changed = changed_parameters(claim, swap.parameters)
    if len(changed) > 1 and not forced_settings(claim, swap):
        names = ", ".join(changed)
        text = f"more than one parameter differs from the main experiment: {names}"
        findings.append(ReviewFinding(severity="major", text=text))
    if swap.ground_truth == "model":
        text = "its labels are a model's output; the audit will exclude it"
        findings.append(ReviewFinding(severity="major", text=text))
    return findings


def _syntax_findings(files: dict[str, str]) -> list[ReviewFinding]:
    if not any(name.endswith(".py") for name in files):
        return []
    try:
        code.parse_sources(files)
    except code.UncheckableCode as error:
        return [ReviewFinding(severity="critical", text=str(error))]
    return []


def review(question: ReviewQuestion) -> Review:
    """Find the faults of a variant that show without understanding its code."""
    findings = _command_findings(question)
    findings += _swap_findings(question.claim, question.swap)
    findings += _syntax_findings(question.implementation.files)
    return Review(findings=findings)


def judge(question: JudgeQuestion) -> Judgment:
    """Apply the claim's criterion to a variant's result."""
    try:
        outcome = evaluate(question.criterion, question.result)
    except CriterionError as error:
        raise Undecided(str(error)) from error
    return Judgment(
        claim_supported="pass" if outcome.met else "fail",
        variant_metric=outcome.metric,
        confidence="high",
        reasoning=outcome.against(f"the criterion {question.criterion}"),
    )
