"""A book's characters, and who is present in each of its scenes."""
