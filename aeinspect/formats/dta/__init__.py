"""Mistras .DTA files."""

from aeinspect.formats.dta.reader import DtaReader

READER = DtaReader
