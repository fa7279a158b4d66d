"""The first screen: what needs the operator, and what has happened since."""
