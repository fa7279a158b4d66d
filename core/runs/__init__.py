"""Detached work that outlives the console, on this machine or a cluster."""
