"""What the baselines see of a text."""
