"""The sample workspace. `sample/` is copied into it, and is never imported here."""
