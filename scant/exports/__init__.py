"""Whole corpora in other formats, written a document at a time."""
