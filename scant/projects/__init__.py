"""Set up and repair the brat projects that annotators work in."""
