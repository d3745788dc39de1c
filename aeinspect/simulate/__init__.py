"""A simulated survey that keeps its truth."""
