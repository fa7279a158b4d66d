"""Questions that block work until a person answers. No kind is known here."""
