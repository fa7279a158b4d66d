"""[spend]"""

from pydantic import Field

from .section import ConfigSection, NonNegative


class Price(ConfigSection):
    input: NonNegative = Field(
        default=0, description="US dollars per million input tokens."
    )
    output: NonNegative = Field(
        default=0, description="US dollars per million output tokens."
    )
    call: NonNegative = Field(default=0, description="US dollars per call.")


class SpendSettings(ConfigSection):
    soft_limit: NonNegative = Field(
        default=125, description="Past this total, an approval needs a reason."
    )
    hard_limit: NonNegative = Field(
        default=200, description="Past this total, nothing is sent."
    )
    prices: dict[str, Price] = {}
