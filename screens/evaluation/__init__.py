"""The Evaluation screen, with a function for each of its panes."""
