"""The `[spend]` section."""

from pydantic import Field

from .section import ConfigSection, NonNegative


class Price(ConfigSection):
    """What a model costs. Give both `input` and `output`, or else `call`."""

    input: NonNegative = Field(
        default=0, description="US dollars per million input tokens."
    )
    output: NonNegative = Field(
        default=0, description="US dollars per million output tokens."
    )
    call: NonNegative = Field(default=0, description="US dollars per call.")


class SpendSettings(ConfigSection):
    """The limits on the workspace's total spend, in US dollars, and models' prices."""

    soft_limit: NonNegative = Field(
        default=125, description="Past this total, an approval needs a reason."
    )
    hard_limit: NonNegative = Field(
        default=200, description="Past this total, nothing is sent."
    )
    prices: dict[str, Price] = {}
