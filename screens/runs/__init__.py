"""The Runs screen: how far each run is, its curve, and its log."""
