"""Growing a graph from seeds: what to ask, which answers to store, and the job that does it."""
