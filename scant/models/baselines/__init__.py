"""The papers' systems, and trivial ones to compare with."""
