"""Claim verification: reading a verify tree, recomputing each claim's state, and producing a tree."""
