"""Places in a text. Offsets count code points, as brat's do, and ranges exclude their end."""

Range = tuple[int, int]

BOM = "\ufeff"
"""A byte order mark counts as an offset, but it is no part of any word."""
