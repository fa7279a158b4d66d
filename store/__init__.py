"""An in-memory DuckDB index of what core computed, and the watcher that updates it."""
