"""The scene segmenter that scant ships."""
