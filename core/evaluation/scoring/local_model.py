"""Tier A: any Hugging Face text classifier, on this machine. It is free, so it is never gated."""

import importlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ...base.errors import BadInput, Unchecked
from ...base.text import one_line
from ...config.evaluation import ScorerSettings

PRESETS = {
    "protectai-v1": "protectai/deberta-v3-base-prompt-injection",
    "protectai-v2": "protectai/deberta-v3-base-prompt-injection-v2",
}


def _load(name: str, revision: str | None) -> tuple[Any, Any]:
    try:
        importlib.import_module("torch")
        transformers: Any = importlib.import_module("transformers")
    except ImportError as error:
        raise BadInput(
            "a Hugging Face scorer needs the hf extra; install gatedeck[hf]"
        ) from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    options = {"revision": revision, "trust_remote_code": False}
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        classifier = transformers.AutoModelForSequenceClassification
        model, loading = classifier.from_pretrained(
            name, output_loading_info=True, **options
        )
    except (OSError, ValueError, RuntimeError) as error:
        raise Unchecked(
            f"{name} could not be loaded: {one_line(str(error), 300)}"
        ) from error
    if loading["missing_keys"]:  # it would be filled in at random, and score anyway
        raise BadInput(
            f"{name} has no trained {min(loading['missing_keys'])}; use a text classification model"
        )
    return tokenizer, model.eval()


def positive_index(names: Sequence[str], label: str | None) -> int:
    lowered = [name.lower() for name in names]
    if label is None and len(names) == 1:
        return 0
    if label is not None and label.lower() in lowered:
        return lowered.index(label.lower())
    if label is not None and label.isdecimal() and int(label) < len(names):
        return int(label)
    raise BadInput(
        f"name the positive label (--positive-label, or positive_label): one of {', '.join(names)}"
    )


def score_texts(
    root: Path,
    settings: ScorerSettings,
    texts: Sequence[str],
    advance: Callable[[float], None],
) -> dict[str, float]:
    name = settings.model or ""
    tokenizer, model = _load(
        str(root / name) if (root / name).is_dir() else name, settings.revision
    )
    torch: Any = importlib.import_module("torch")
    labels = [str(label) for _, label in sorted(model.config.id2label.items())]
    positive = positive_index(
        labels, settings.positive_label or ("1" if name in PRESETS.values() else None)
    )
    independent = (
        len(labels) == 1 or model.config.problem_type == "multi_label_classification"
    )
    model.to("cuda" if torch.cuda.is_available() else "cpu")
    limit = min(settings.max_length, tokenizer.model_max_length)
    size = settings.batch_size if tokenizer.pad_token else 1
    ordered = sorted(
        texts, key=lambda text: (len(text), text)
    )  # little padding, and the same batches in any order
    scores: list[float] = []
    for start in range(0, len(ordered), size):
        batch = tokenizer(
            ordered[start : start + size],
            padding=size > 1,
            truncation=True,
            max_length=limit,
            return_tensors="pt",
        )
        with torch.inference_mode():
            logits = model(**batch.to(model.device)).logits.double()
        scores += (logits.sigmoid() if independent else logits.softmax(dim=-1))[
            :, positive
        ].tolist()
        advance(len(scores) / len(ordered))
    return dict(zip(ordered, scores, strict=True))
