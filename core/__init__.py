"""Formats, rules and actions. Nothing here knows about a terminal or a database."""
