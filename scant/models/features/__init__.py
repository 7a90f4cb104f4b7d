"""What models see of a text."""
