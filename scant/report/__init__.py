"""Results to HTML; no computation."""
