"""One module a format. Each converts a single document, and counts what it could not carry."""
