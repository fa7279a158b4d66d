"""The JSON Schemas of the files that people and agents write for gatedeck."""

from dataclasses import dataclass

from ..base.files.records import Model
from ..base.values import Object
from ..config.load import Config
from ..verify.records import DeployPlan

MODELS: dict[str, type[Model]] = {"config": Config, "deploy-plan": DeployPlan}


@dataclass(frozen=True)
class Schema:
    """The JSON Schema of one model."""

    model: type[Model]

    def as_json(self) -> Object:
        dialect = "https://json-schema.org/draft/2020-12/schema"
        return {"$schema": dialect, **self.model.model_json_schema()}


def schema(name: str) -> Schema:
    return Schema(MODELS[name])
