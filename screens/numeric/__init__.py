"""The Numeric screen."""
