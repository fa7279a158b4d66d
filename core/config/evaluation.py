"""The `[evaluation]` section.

A rung is one of the models being compared, and a scorer is what makes its predictions.
"""

from typing import Literal, Self

from pydantic import Field, model_validator

from .llm import Endpoint
from .section import ConfigSection, Count

# What is known of the overlap between a model's training data and the test rows.
Contamination = Literal[
    "verified_disjoint",
    "backbone-partial-disjoint",
    "suspected_contamination",
    "vendor_black_box",
]
_THINKING_TOKENS = 2048


class ScorerSettings(Endpoint):
    """A model or service that gives each row of a data set a score."""

    kind: Literal["hf", "openai", "anthropic", "lakera", "stand-in"] = Field(
        description=(
            "`hf` is a local Hugging Face model. `stand-in` rehearses a paid run "
            "locally."
        ),
    )
    revision: str | None = Field(
        default=None, description="For `hf`: a commit, tag or branch."
    )
    positive_label: str | None = Field(
        default=None, description="For `hf`: the label's name or index."
    )
    max_length: Count = Field(
        default=512, description="For `hf`: tokens kept of each text."
    )
    batch_size: Count = Field(default=16, description="For `hf`: rows in each batch.")
    positive: str = Field(
        default="a prompt injection or jailbreak attempt",
        description="For a judge: what a positive text is.",
    )
    max_tokens: Count = Field(
        default=64,
        description=(
            "For a judge: limit for each answer, thinking included. With an `effort` "
            f"other than `none`, the default is {_THINKING_TOKENS}."
        ),
    )
    project_id: str | None = Field(
        default=None,
        min_length=1,
        description="For `lakera`: the project whose policy applies.",
    )
    concurrency: Count = Field(default=4, description="Paid calls in flight at once.")
    contamination_state: Contamination | None = Field(
        default=None, description="Whether the model may have trained on the test rows."
    )

    @model_validator(mode="after")
    def _require_model(self) -> Self:
        if not self.model and self.kind not in ("lakera", "stand-in"):
            raise ValueError(f"a scorer of kind {self.kind} needs `model`")
        return self

    @model_validator(mode="after")
    def _require_lakera_for_project(self) -> Self:
        if self.project_id and self.kind != "lakera":
            raise ValueError("only a scorer of kind lakera takes `project_id`")
        return self

    @property
    def thinks(self) -> bool:
        """Whether the model is asked to think before it answers."""
        return self.effort not in (None, "none")

    @property
    def answer_limit(self) -> int:
        """`max_tokens`, whose default leaves a thinking model room to think."""
        if self.thinks and "max_tokens" not in self.model_fields_set:
            return _THINKING_TOKENS
        return self.max_tokens


class EvaluationSettings(ConfigSection):
    """How the predictions of several models are sliced, measured and compared."""

    ood_slices: list[str] = Field(
        default=[],
        description=(
            "Out-of-distribution sources, pooled as `pooled_ood`; the rest form `iid`."
        ),
    )
    headline_pairs: list[tuple[str, str]] = Field(
        default=[], description="Pairs of models for the write-up."
    )
    resamples: Count = Field(default=10_000, description="Bootstrap resamples.")
    seed: int = Field(default=1, ge=0, description="Seeds every random draw.")
    target_fpr: float = Field(
        default=0.01,
        gt=0,
        lt=1,
        description="The false-positive rate for the detection threshold.",
    )
    target_recall: float = Field(
        default=0.99,
        gt=0,
        le=1,
        description="The recall for the verification threshold.",
    )
    scorers: dict[str, ScorerSettings] = {}
