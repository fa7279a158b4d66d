"""Running a producer, and replacing a golden with what it wrote."""
