"""gatedeck.toml: a module per section. The field descriptions are the reference and the JSON Schema."""
