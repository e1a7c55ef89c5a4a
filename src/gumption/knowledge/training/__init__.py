"""Training knowledge models on seed graphs."""
