"""One small function for each problem that `validate` reports."""
