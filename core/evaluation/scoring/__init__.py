"""Scoring labelled text with a reference scorer: free local models, and paid judges under an approved cap."""
