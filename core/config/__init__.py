"""The settings in gatedeck.toml, with a module for each section.

Users read these models. Each field's description goes into docs/configuration.md, and
`gatedeck schema` prints the descriptions, the class names and the class docstrings.
"""
