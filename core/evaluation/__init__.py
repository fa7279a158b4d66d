"""Comparing binary classifiers: predictions in, validated records out. `api` is the public part."""
