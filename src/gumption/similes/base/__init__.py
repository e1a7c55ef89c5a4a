"""Simile knowledge bases: building, statistics and look-up."""
