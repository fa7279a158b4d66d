"""Loading a Hugging Face text classifier at one exact revision, and running it.

PyTorch and Transformers are an optional extra, so they are imported only when needed.
"""

import importlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...base.errors import BadInput, Unchecked
from ...base.files.read import sha256_of
from ...base.text import one_line
from ...base.values import digest

# The weights, the config and the tokenizer, without a trainer's optimizer state.
_MODEL_SUFFIXES = (".safetensors", ".bin", ".json", ".model", ".txt")


@dataclass(frozen=True)
class TextClassifier:
    """A model with its tokenizer."""

    tokenizer: Any
    model: Any
    revision: str

    @property
    def labels(self) -> list[str]:
        return [str(label) for _, label in sorted(self.model.config.id2label.items())]

    @property
    def dtype(self) -> str:
        return str(self.model.dtype).removeprefix("torch.")

    @property
    def context(self) -> int:
        """The most tokens that the model takes. Many tokenizers do not know that."""
        return min(self.tokenizer.model_max_length, self._positions or sys.maxsize)

    @property
    def _positions(self) -> int | None:
        config = self.model.config
        positions = getattr(config, "max_position_embeddings", None) or 0
        # XLNet writes -1 for no limit, and DeBERTa has only relative positions.
        if positions <= 0 or not getattr(config, "position_biased_input", True):
            return None
        embeddings = getattr(self.model.base_model, "embeddings", None)
        table = getattr(embeddings, "position_embeddings", None)
        padding_index = getattr(table, "padding_idx", None)
        # RoBERTa and its kin number their positions from after the padding index.
        return positions if padding_index is None else positions - padding_index - 1

    @property
    def can_pad(self) -> bool:
        """Whether texts of different lengths can share a batch and keep their scores.

        A decoder finds a text's end by the pad token of its own config, and padding on
        the left would shift the positions.
        """
        pad = self.tokenizer.pad_token_id
        is_agreed = pad is not None and pad == getattr(
            self.model.config, "pad_token_id", None
        )
        return is_agreed and self.tokenizer.padding_side == "right"

    def count_longer_than(self, tokens: int, texts: Sequence[str]) -> int:
        encoded = self.tokenizer(list(texts), truncation=True, max_length=tokens + 1)
        return sum(len(ids) > tokens for ids in encoded["input_ids"])

    def _with_a_token(self, text: str) -> str:
        """Stand a special token in for a text of no tokens, which no model takes."""
        tokenizer = self.tokenizer
        if text.strip() or tokenizer(text)["input_ids"]:
            return text
        return tokenizer.bos_token or tokenizer.eos_token or tokenizer.unk_token or text

    def probabilities(
        self, texts: Sequence[str], max_length: int, label: int
    ) -> list[float]:
        """The probability of one label for each text of a batch."""
        torch: Any = importlib.import_module("torch")
        model = self.model
        batch = self.tokenizer(
            [self._with_a_token(text) for text in texts],
            padding=len(texts) > 1,
            truncation=True,
            max_length=max_length,
            return_tensors="pt",
        )
        with torch.inference_mode():
            logits = model(**batch.to(model.device)).logits.double()
        is_multi_label = model.config.problem_type == "multi_label_classification"
        labels_compete = len(self.labels) != 1 and not is_multi_label
        probabilities = logits.softmax(dim=-1) if labels_compete else logits.sigmoid()
        return probabilities[:, label].tolist()


def _folder_revision(folder: Path) -> str:
    hashes = {
        path.name: sha256_of(path)
        for path in folder.iterdir()
        if path.suffix in _MODEL_SUFFIXES and path.is_file()
    }
    return f"sha256:{digest(hashes)}"


def _hub_commit(transformers: Any, name: str, revision: str | None) -> str:
    config = transformers.utils.cached_file(name, "config.json", revision=revision)
    if config is None:
        raise OSError("it has no config.json")
    # The hub's cache keeps each commit's files in a folder that is named after it.
    return Path(config).parent.name


def load_classifier(root: Path, name: str, revision: str | None) -> TextClassifier:
    """Load a model from a folder of that name, or else from the hub."""
    try:
        torch: Any = importlib.import_module("torch")
        transformers: Any = importlib.import_module("transformers")
    except ImportError as error:
        message = "a Hugging Face scorer needs the hf extra; install gatedeck[hf]"
        raise BadInput(message) from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    folder = next((path for path in (root / name, Path(name)) if path.is_dir()), None)
    location = str(folder or name)
    options: dict[str, Any] = {"trust_remote_code": False}
    try:
        if folder:
            resolved = _folder_revision(folder)
        else:
            # Resolved first, so that every file is of the commit that is recorded.
            resolved = _hub_commit(transformers, name, revision)
            options["revision"] = resolved
        tokenizer = transformers.AutoTokenizer.from_pretrained(location, **options)
        # In the half precision that many models are stored in, close scores tie.
        model, loading_info = (
            transformers.AutoModelForSequenceClassification.from_pretrained(
                location, output_loading_info=True, dtype=torch.float32, **options
            )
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
    model.to("cuda" if torch.cuda.is_available() else "cpu")
    return TextClassifier(tokenizer, model.eval(), resolved)
