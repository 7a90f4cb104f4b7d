"""Compare annotations of the same texts."""
