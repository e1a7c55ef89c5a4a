"""Measure explain, suggest and polish on labelled tables, and fit their weights."""
