"""What a front calls. Each operation takes a workspace and returns a typed result."""
