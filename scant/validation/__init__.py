"""Checks on one document: the brat format first, then SceneML's guidelines on whatever is sound."""
