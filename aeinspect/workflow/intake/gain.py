"""The gain of exported waveforms, measured against the amplitudes of the hits that they are joined to."""

from dataclasses import replace

import numpy as np

from aeinspect.formats.reader import Reader
from aeinspect.survey.errors import InputError
from aeinspect.workflow.intake.identity import find_recording, matcher_for, stored_hits
from aeinspect.workflow.intake.matching import NO_MATCH
from aeinspect.workflow.intake.storing import WAVEFORMS_ONLY
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS
from aeinspect.workflow.transaction import Transaction

_WITNESSES = 50
_TOLERANCE_DB = 2.0


def _excess_db(project: Project, change: Transaction, probe: Reader) -> float | None:
    """How far the waveforms' peaks lie above the amplitudes, if they agree on that."""
    try:
        block = next(probe.blocks(), None)
    except InputError:
        return None
    if not block or not (waveforms := block.waveforms):
        return None
    bare = change.get(WAVEFORMS_ONLY)
    index = find_recording(project, change.get(RECORDINGS), bare, probe, block.hits)
    if index is None:
        return None
    rows = matcher_for(project, index, block.hits).match(block.hits)[block.waveform_hits]
    found = np.flatnonzero(rows != NO_MATCH)
    if not len(found):
        return None
    peaks_v = np.array([np.abs(waveforms.volts(each)).max(initial=1e-12) for each in found.tolist()])
    excess_db = 20 * np.log10(peaks_v * 1e6) - stored_hits(project, rows[found])["amplitude_db"]
    usual_db = float(np.median(excess_db))
    return usual_db if np.mean(np.abs(excess_db - usual_db) < _TOLERANCE_DB) >= 0.75 else None


def with_measured_gain(project: Project, change: Transaction, reader: Reader) -> Reader:
    """The reader, or a new one where the gain that it had to assume is shown to be another."""
    question = reader.questions.get("gain_db")
    if not question or not isinstance(question.value, float) or reader.options.gain_db is not None:
        return reader
    excess_db = _excess_db(project, change, type(reader)(reader.paths[:_WITNESSES], reader.options))
    if excess_db is None or abs(excess_db) < _TOLERANCE_DB:
        return reader
    # Amplitudes are cut to whole decibels, and preamplifiers come in even steps.
    gain_db = question.value + 2 * round((excess_db - 0.5) / 2)
    measured = type(reader)(reader.paths, replace(reader.options, gain_db=gain_db))
    measured.assumptions = [sentence for sentence in measured.assumptions if sentence in reader.assumptions]
    measured.assume(
        f"Preamplifier gain: {gain_db:g} dB, assumed (--gain-db sets it). "
        "At that gain the waveforms' peaks agree with their hits' amplitudes."
    )
    return measured
