"""Screens and widgets. They show what they are given, and call core's actions in workers."""
