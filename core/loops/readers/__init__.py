"""One reader for each kind of file that a loop leaves."""
