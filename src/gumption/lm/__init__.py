"""Transformers over token trees. Token ids only: nothing here knows of graphs."""
