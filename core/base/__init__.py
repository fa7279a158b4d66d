"""Plumbing that knows nothing of ML loops: errors, time, text, processes and files."""
