"""Baselines that find scenes."""
