"""The subcommands. Each parses arguments, calls core and prints."""
