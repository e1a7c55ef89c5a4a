"""Triples and the files that hold them."""
