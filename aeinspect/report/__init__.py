"""The survey as a PDF."""
