"""Tolerant reads, atomic writes and locks, on which all other file handling builds."""
