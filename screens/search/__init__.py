"""The screen of one loop's search: its workers by night, and its gain by morning."""
