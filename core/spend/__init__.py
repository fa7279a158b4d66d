"""Money: what has been spent, the cap that the operator approves, and reserving against it before each call."""
