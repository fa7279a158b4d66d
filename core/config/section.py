"""The base class and the value types that all sections share."""

from typing import Annotated

from pydantic import ConfigDict, Field

from ..base.files.records import Model

# A program and its arguments. No shell sees them.
Command = Annotated[list[str], Field(min_length=1)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]


class ConfigSection(Model):
    """A table in gatedeck.toml. An unknown key is an error, so that a typo shows."""

    model_config = ConfigDict(extra="forbid")
