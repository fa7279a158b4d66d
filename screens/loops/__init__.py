"""The Loops screen, and the cycles and signals behind it.

A loop tries to improve one metric, its domain. In each cycle it makes one edit and
measures it, and a gate then keeps or rejects the edit.
"""
