"""Rates, clusters, validity and grades."""
