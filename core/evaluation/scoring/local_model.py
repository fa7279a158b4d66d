"""Scoring with any Hugging Face text classifier, in this process.

PyTorch and Transformers are an optional extra, so they are imported only when needed.
"""

import importlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ...base.errors import BadInput, Unchecked
from ...base.text import one_line
from ...config.evaluation import ScorerSettings

# The models that can be named as scorers without being configured.
PRESETS = {
    "protectai-v1": "protectai/deberta-v3-base-prompt-injection",
    "protectai-v2": "protectai/deberta-v3-base-prompt-injection-v2",
}
_POSITIVE_LABEL_OF_PRESETS = "1"


def _load(name: str, revision: str | None) -> tuple[Any, Any]:
    """Load the tokenizer and the model, from the hub or from a folder."""
    try:
        importlib.import_module("torch")
        transformers: Any = importlib.import_module("transformers")
    except ImportError as error:
        message = "a Hugging Face scorer needs the hf extra; install gatedeck[hf]"
        raise BadInput(message) from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    options = {"revision": revision, "trust_remote_code": False}
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        classifier = transformers.AutoModelForSequenceClassification
        model, loading_info = classifier.from_pretrained(
            name, output_loading_info=True, **options
        )
    except (OSError, ValueError, RuntimeError) as error:
        cause = one_line(str(error), 300)
        raise Unchecked(f"{name} could not be loaded: {cause}") from error
    # Transformers fills missing weights in at random, and the model would score anyway.
    missing = loading_info["missing_keys"]
    if missing:
        raise BadInput(
            f"{name} has no trained {min(missing)}; use a text classification model"
        )
    return tokenizer, model.eval()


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
    settings: ScorerSettings,
    texts: Sequence[str],
    advance: Callable[[float], None],
) -> dict[str, float]:
    """Give each text's probability of being positive. `advance` gets the share done."""
    name = settings.model or ""
    if (root / name).is_dir():
        name = str(root / name)
    tokenizer, model = _load(name, settings.revision)
    torch: Any = importlib.import_module("torch")
    labels = [str(label) for _, label in sorted(model.config.id2label.items())]
    positive = positive_index(labels, _positive_label(settings))
    is_multi_label = model.config.problem_type == "multi_label_classification"
    labels_compete = len(labels) != 1 and not is_multi_label
    model.to("cuda" if torch.cuda.is_available() else "cpu")

    max_length = min(settings.max_length, tokenizer.model_max_length)
    # Texts of different lengths can share a batch only if they can be padded.
    batch_size = settings.batch_size if tokenizer.pad_token else 1
    # This keeps the padding short, and the batches the same for any order of rows.
    ordered = sorted(texts, key=lambda text: (len(text), text))
    scores: list[float] = []
    for start in range(0, len(ordered), batch_size):
        batch = tokenizer(
            ordered[start : start + batch_size],
            padding=batch_size > 1,
            truncation=True,
            max_length=max_length,
            return_tensors="pt",
        )
        with torch.inference_mode():
            logits = model(**batch.to(model.device)).logits.double()
        probabilities = logits.softmax(dim=-1) if labels_compete else logits.sigmoid()
        scores += probabilities[:, positive].tolist()
        advance(len(scores) / len(ordered))
    return dict(zip(ordered, scores, strict=True))
