"""The SQL screen: one SELECT over the index, kept up to date like any other screen."""
