"""Phases 10 and 11: the Markdown files for people to read.

Nothing here decides. Every state shown is what `rules.assess` gives for the evidence.
"""
