"""`gatedeck verify`: the eleven phases. Each reads what it needs from disk, so any of them can be resumed."""
