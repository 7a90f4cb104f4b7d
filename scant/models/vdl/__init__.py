"""Models that find visually descriptive language."""
