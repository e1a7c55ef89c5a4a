"""Explain, suggest and polish."""
