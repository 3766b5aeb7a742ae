"""Experiments from the papers, repeated on our own neurons and encodings."""
