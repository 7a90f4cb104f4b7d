"""Paragraphs, sentences, tokens and chapters: offsets in, offsets out. No text is ever changed."""
