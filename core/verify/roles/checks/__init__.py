"""The mechanical checks of the `rules` audit. Code is parsed, and never run.

A check fails only what it is sure of, since a failure makes a claim INCONCLUSIVE. Where
it is unsure it warns, or says `not_checked`, which goes to the operator.
"""
