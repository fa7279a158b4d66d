"""The commit gate: whether a loop's edit may stay."""
