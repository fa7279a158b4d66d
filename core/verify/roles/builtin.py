"""The `rules` back end for every role but the audit: deterministic and offline."""

import re
from contextlib import suppress

from ...config.verify import Parameters
from ..layout import natural_order
from ..rules import support_text
from . import code_checks, criterion, prose
from . import questions as q
from .questions import Undecided


def _main_verdict(question: q.ExtractQuestion, claim: q.Brief) -> q.MainVerdict:
    sentences = prose.sentences_about(question.report, claim.id)
    stated, measured = prose.stated_verdict(sentences, claim.id), None
    with suppress(Undecided):
        measured = criterion.evaluate(claim.criterion, question.results.get(claim.id))
    supported = stated if stated is not None else measured.met if measured else None
    if supported is None:
        raise Undecided(
            f'refine-logs/EXPERIMENT_RESULTS.md does not plainly say "{claim.id} is supported" or "is not supported", '
            "and its criterion cannot be applied to a `results` file"
        )
    return q.MainVerdict.model_validate(
        {
            "main_experiment_verdict": support_text(supported),
            "main_experiment_metric": measured.metric
            if measured
            else " ".join(sentences)[:300],
            "confidence": "high"
            if measured and measured.met == supported
            else "medium",
        }
    )


def extract(question: q.ExtractQuestion) -> q.Extraction:
    return q.Extraction(
        verdicts={claim.id: _main_verdict(question, claim) for claim in question.claims}
    )


def pick(question: q.PickQuestion) -> q.Pick:
    priority = {claim.id: claim.priority for claim in question.claims}
    ranked = sorted(natural_order(priority), key=lambda claim_id: -priority[claim_id])
    picked, rest = ranked[: question.limit], ranked[question.limit :]
    tied = rest and priority[rest[0]] == priority[picked[-1]]
    why = "the highest configured priority" + (
        "; a tie went to the lowest id, which says nothing" if tied else ""
    )
    return q.Pick(picked=picked, rationale=why)


def parameters_of(claim: q.Brief, swap: q.Swap) -> Parameters:
    own: Parameters = swap.parameters or (
        {} if swap.command else {swap.dimension: swap.name}
    )
    return claim.parameters | own


def filled(command: list[str], parameters: Parameters) -> list[str]:
    """`{result}`, `{dir}` and `{python}` stay until the launch."""
    texts = {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in parameters.items()
    }
    return [
        re.sub(r"\{(\w+)\}", lambda found: texts.get(found[1], found[0]), part)
        for part in command
    ]


def _changes_nothing(claim: q.Brief, swap: q.Swap) -> bool:
    same_command = filled(swap.command or claim.command, parameters_of(claim, swap))
    return bool(claim.command) and same_command == filled(
        claim.command, claim.parameters
    )


def swaps(question: q.SwapsQuestion) -> q.Swaps:
    chosen: list[q.Swap] = []
    for dimension in question.dimensions:
        candidates = [
            swap for swap in question.catalogue if swap.dimension == dimension
        ]
        if not candidates:
            family = f" in the family {question.claim.family}" * bool(
                dimension == "method" and question.claim.family
            )
            raise Undecided(
                f"[[verify.swaps]] has no {dimension} swap{family} for {question.claim.id}"
            )
        chosen.append(
            min(candidates, key=lambda swap: q.tag_of(swap) in question.rejected)
        )
    return q.Swaps(swaps=chosen)


def critique(question: q.CritiqueQuestion) -> q.Critique:
    real = [
        swap
        for swap in question.catalogue
        if not _changes_nothing(question.claim, swap)
    ]
    objections = [
        q.Objection(
            tag=tag,
            reason="it runs the very command of the main experiment, so it tests nothing",
            replacement=next(
                (other for other in real if other.dimension == swap.dimension), None
            ),
        )
        for tag, swap in question.swaps.items()
        if _changes_nothing(question.claim, swap)
    ]
    return q.Critique(rejected=objections)


def implement(question: q.ImplementQuestion) -> q.Implementation:
    claim, swap = question.claim, question.swap
    if not (swap.command or claim.command):
        raise Undecided("[verify] has no `command`, and the swap has none of its own")
    parameters = parameters_of(claim, swap)
    changes = [
        f"{name} from {claim.parameters.get(name, 'unset')} to {value}"
        for name, value in parameters.items()
        if claim.parameters.get(name) != value
    ]
    summary = f"Changes {', '.join([*changes, *['the command'] * bool(swap.command)]) or 'nothing'}."
    return q.Implementation(
        command=filled(swap.command or claim.command, parameters), summary=summary
    )


def review(question: q.ReviewQuestion) -> q.Review:
    claim, swap, command = (
        question.claim,
        question.swap,
        question.implementation.command,
    )
    findings: list[q.Finding] = []
    if command == filled(claim.command, claim.parameters):
        text = f"the command is the main experiment's own; does it use {{{swap.dimension}}} or the swap's parameters?"
        findings.append(q.Finding(severity="critical", text=text))
    if unset := sorted(
        set(re.findall(r"\{(\w+)\}", " ".join(command))) - {"result", "dir", "python"}
    ):
        findings.append(
            q.Finding(
                severity="major", text=f"no value is given for {{{'}, {'.join(unset)}}}"
            )
        )
    changed = [
        name
        for name, value in swap.parameters.items()
        if claim.parameters.get(name) != value
    ]
    if len(changed) > 1:
        text = f"more than one parameter differs from the main experiment: {', '.join(changed)}"
        findings.append(q.Finding(severity="major", text=text))
    if swap.ground_truth == "model":
        findings.append(
            q.Finding(
                severity="major",
                text="its labels are a model's output; the audit will exclude it",
            )
        )
    trees = code_checks.parse_sources(question.implementation.files)
    if isinstance(trees, str) and any(
        name.endswith(".py") for name in question.implementation.files
    ):
        findings.append(q.Finding(severity="critical", text=trees))
    return q.Review(findings=findings)


def judge(question: q.JudgeQuestion) -> q.Judgment:
    outcome = criterion.evaluate(question.criterion, question.result)
    return q.Judgment(
        claim_supported="pass" if outcome.met else "fail",
        variant_metric=outcome.metric,
        confidence="high",
        reasoning=f"{outcome.metric} {'meets' if outcome.met else 'misses'} the criterion {question.criterion}",
    )
