"""The `[spend]` section."""

from pydantic import Field

from .section import ConfigSection, NonNegative

_TOKENS_PER_PRICE = 1e6


class Price(ConfigSection):
    """What a model costs. Give both `input` and `output`, or else `call`."""

    input: NonNegative = Field(
        default=0, description="US dollars per million input tokens."
    )
    output: NonNegative = Field(
        default=0, description="US dollars per million output tokens."
    )
    call: NonNegative = Field(default=0, description="US dollars per call.")

    @property
    def is_complete(self) -> bool:
        """Whether it was written in full. A part that is left out would count as 0."""
        written = self.model_fields_set
        return written >= {"input", "output"} or written == {"call"}

    def of_tokens(self, tokens_in: float, tokens_out: float) -> float:
        """What so many tokens cost in US dollars, without the price of the call."""
        return (tokens_in * self.input + tokens_out * self.output) / _TOKENS_PER_PRICE


class SpendSettings(ConfigSection):
    """The limits on the workspace's total spend, in US dollars, and models' prices."""

    soft_limit: NonNegative = Field(
        default=125, description="Past this total, an approval needs a reason."
    )
    hard_limit: NonNegative = Field(
        default=200, description="Past this total, nothing is sent."
    )
    prices: dict[str, Price] = {}

    def known_price(self, model: str) -> Price | None:
        """A model's price, if it has one that was written in full."""
        price = self.prices.get(model)
        return price if price and price.is_complete else None
