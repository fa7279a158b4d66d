"""Comparing binary classifiers: predictions go in, and validated records come out.

A *rung* is one of the classifiers being compared. A *run* is a rung with one fold and
seed. A *slice* is the rows of one source, or of a pool of sources. The *battery* is the
whole set of records that `gatedeck eval run` computes. Only `api` is public.
"""
