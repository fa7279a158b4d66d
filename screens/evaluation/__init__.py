"""The Evaluation screen, with a module for each of its panes.

A rung is one of the models or scorers being compared, and a slice is a subset of the
test rows. A run is one fold and seed of a rung.
"""
