"""The Inbox, and a screen for each kind of checkpoint."""
