"""Selectors, optimisers, classifiers and validation."""
