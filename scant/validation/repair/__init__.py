"""The repairs of `scant fix`: each is made only where the fault has one reading."""
