"""What applying a criterion gives."""

from dataclasses import dataclass


class CriterionError(ValueError):
    """A criterion cannot be parsed, or cannot be applied to a result."""


@dataclass(frozen=True)
class CriterionCondition:
    """One comparison of a criterion, such as `ours - base >= 0.02`, worked out."""

    # The side that is measured, the sign, and the number that it is compared with.
    # Where both sides are measured, these are their difference and 0.
    quantity: str
    sign: str
    bound: float
    value: float


@dataclass(frozen=True)
class CriterionResult:
    """Whether a result meets a criterion."""

    met: bool
    # The value of each field that the criterion names.
    values: dict[str, float]
    conditions: tuple[CriterionCondition, ...]

    @property
    def metric(self) -> str:
        """The values as text, such as `gain = 0.05`."""
        return ", ".join(f"{name} = {value!r}" for name, value in self.values.items())

    def against(self, criterion: str) -> str:
        """Such as "gain = 0.05 meets " and then the criterion, as it is given."""
        return f"{self.metric} {'meets' if self.met else 'misses'} {criterion}"
