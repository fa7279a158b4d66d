"""The `gatedeck` command and the Textual app."""
