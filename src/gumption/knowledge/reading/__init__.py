"""From a story or a dialogue to a graph."""
