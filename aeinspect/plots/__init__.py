"""Plot widgets fed with arrays."""
