"""Cross-validate and compare models."""
