"""The JSON Schema of a role's answer, as models, agents and the operator are given it.

Review checkpoints hash the schema, so a change to it would have open questions asked
anew. Pydantic writes class names and docstrings into a schema. Here the names come
from a table and the docstrings are left out, so that both are free to change. Field
names and field descriptions are not.
"""

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from ...base.files.records import Model
from ...base.values import Object
from . import questions

# Every model that occurs in an answer, with the name that it was released under.
RELEASED_NAMES: dict[type[Model], str] = {
    questions.AuditAnswer: "AuditAnswer",
    questions.AuditCheck: "AuditCheck",
    questions.Critique: "Critique",
    questions.Extraction: "Extraction",
    questions.ReviewFinding: "Finding",
    questions.Implementation: "Implementation",
    questions.Judgment: "Judgment",
    questions.MainVerdict: "MainVerdict",
    questions.Objection: "Objection",
    questions.Pick: "Pick",
    questions.Review: "Review",
    questions.Swap: "SwapSettings",
    questions.Swaps: "Swaps",
}


class _ReleasedSchemaGenerator(GenerateJsonSchema):
    """Writes each model under its released name, and without its docstring."""

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        json_schema = super().model_schema(schema)
        json_schema["title"] = RELEASED_NAMES[schema["cls"]]
        json_schema.pop("description", None)
        return json_schema

    def normalize_name(self, name: str) -> str:
        """Turn a class name into its key under `$defs`."""
        for model, released_name in RELEASED_NAMES.items():
            if model.__name__ == name:
                return released_name
        return super().normalize_name(name)


def answer_schema(answer: type[Model]) -> Object:
    """Return the schema of an answer model, exactly as it was released."""
    return answer.model_json_schema(schema_generator=_ReleasedSchemaGenerator)
