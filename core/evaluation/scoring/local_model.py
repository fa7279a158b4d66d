"""Scoring with any Hugging Face text classifier, in this process."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

from ...base.errors import BadInput, Unchecked
from ...base.text import one_line
from ...config.evaluation import ScorerSettings
from ..models import ScoredBy
from .classifier import load_classifier

# The models that can be named as scorers without being configured.
PRESETS = {
    "protectai-v1": "protectai/deberta-v3-base-prompt-injection",
    "protectai-v2": "protectai/deberta-v3-base-prompt-injection-v2",
}
_POSITIVE_LABEL_OF_PRESETS = "1"
_BATCH_ERRORS = (IndexError, ValueError, RuntimeError)


def positive_index(names: Sequence[str], label: str | None) -> int:
    """Find the positive class among a model's outputs, by its name or its index."""
    if label is None and len(names) == 1:
        return 0
    if label is not None:
        lowered = [name.lower() for name in names]
        if label.lower() in lowered:
            return lowered.index(label.lower())
        if label.isdecimal() and int(label) < len(names):
            return int(label)
    raise BadInput(
        "name the positive label (--positive-label, or positive_label): one of "
        + ", ".join(names)
    )


def _positive_label(settings: ScorerSettings) -> str | None:
    if settings.positive_label:
        return settings.positive_label
    if settings.model in PRESETS.values():
        return _POSITIVE_LABEL_OF_PRESETS
    return None


def score_texts(
    root: Path,
    rung: str,
    settings: ScorerSettings,
    texts: Sequence[str],
    advance: Callable[[float], None],
) -> tuple[dict[str, float], ScoredBy]:
    """Give each text's probability of being positive, and say how it was made.

    `advance` gets the share of the texts that is done.
    """
    name = settings.model or ""
    classifier = load_classifier(root, name, settings.revision)
    labels = classifier.labels
    positive = positive_index(labels, _positive_label(settings))
    max_length = min(settings.max_length, classifier.context)
    batch_size = settings.batch_size if classifier.can_pad else 1

    # This keeps the padding short, and the batches the same for any order of rows.
    ordered = sorted(texts, key=lambda text: (len(text), text))
    scores: list[float] = []
    truncated = 0
    for start in range(0, len(ordered), batch_size):
        batch = ordered[start : start + batch_size]
        truncated += classifier.count_longer_than(max_length, batch)
        try:
            scores += classifier.probabilities(batch, max_length, positive)
        except _BATCH_ERRORS as error:
            raise Unchecked(
                f"{name} failed on a batch: {one_line(str(error), 300)}; try a lower "
                "max_length or batch_size"
            ) from error
        advance(len(scores) / len(ordered))
    if not all(map(math.isfinite, scores)):
        raise Unchecked(f"{name} gives scores that are no numbers; check its weights")

    scored_by = ScoredBy(
        rung=rung,
        model=name,
        revision=classifier.revision,
        positive_label=labels[positive],
        dtype=classifier.dtype,
        max_length=max_length,
        truncated_texts=truncated,
    )
    return dict(zip(ordered, scores, strict=True)), scored_by
