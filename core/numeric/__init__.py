"""Goldens: catching a numerical change where it first appears. `api` is the public part."""
