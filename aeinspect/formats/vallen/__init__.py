"""Vallen databases: hits in a .pridb and their waveforms in a .tradb."""

from aeinspect.formats.vallen.reader import VallenReader

READER = VallenReader
