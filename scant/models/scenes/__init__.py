"""Models that find scenes."""
