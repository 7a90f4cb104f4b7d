"""Merge several annotations of a text by vote: segments first, then links, then the spans inside."""
