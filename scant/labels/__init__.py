"""Projections of an annotation onto sentences and tokens."""
