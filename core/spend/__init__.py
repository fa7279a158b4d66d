"""Money: what has been spent, and keeping paid calls within an approved cap."""
