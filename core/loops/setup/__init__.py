"""Setting a search up, for `init --loop`: measuring HEAD, and writing two files."""
