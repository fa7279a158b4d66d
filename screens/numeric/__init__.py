"""The Numeric screen.

A harness runs a command, its producer, and compares the numbers that it writes with the
golden: a stored record of known-good numbers, with the tolerance that each is allowed.
"""
