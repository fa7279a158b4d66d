"""Tolerant reads, atomic writes and locks: the only code that touches file contents directly."""
