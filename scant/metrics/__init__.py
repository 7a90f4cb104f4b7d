"""Numbers in, numbers out. A score that is undefined is None."""
