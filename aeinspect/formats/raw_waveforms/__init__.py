"""Samples with no hits marked in them: WAV, NPY, CSV and AEwin's stream exports.

Their reader is in the workflow, since a stream has to be cut into hits as it is read.
"""
