"""The Loops screen, and the cycles and signals behind it."""
