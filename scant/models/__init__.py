"""Trainable models: one protocol, one registry and one way of saving."""
