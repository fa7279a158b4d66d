"""What every section shares."""

from typing import Annotated

from pydantic import ConfigDict, Field

from ..base.files.records import Model

Command = Annotated[list[str], Field(min_length=1)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]


class ConfigSection(Model):
    model_config = ConfigDict(extra="forbid")
