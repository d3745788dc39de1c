"""Events and their positions."""
