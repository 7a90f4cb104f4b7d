"""Baselines that find visually descriptive language."""
