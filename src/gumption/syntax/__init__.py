"""Constituency trees, and the parser that makes them."""
