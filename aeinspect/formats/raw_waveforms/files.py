"""Which files hold raw samples, and which of them make one recording."""

import contextlib
import re
from collections.abc import Hashable, Sequence
from pathlib import Path

from aeinspect.formats.export_header import STREAM_KEY, ExportHeader
from aeinspect.formats.options import RawLayout
from aeinspect.formats.raw_waveforms.binary import OnCut, is_npy, is_wav, npy_signal, wav_signal
from aeinspect.formats.raw_waveforms.signal import Signal
from aeinspect.formats.raw_waveforms.stream_exports import stream_export_signal
from aeinspect.formats.raw_waveforms.text import sample_table, text_signal
from aeinspect.formats.tables.sources import is_text
from aeinspect.formats.tail import read_head
from aeinspect.survey.errors import InputError


def holds_samples(path: Path, head: bytes) -> bool:
    if header := ExportHeader.of(head):
        return STREAM_KEY in header.values
    return is_wav(head) or is_npy(head) or (is_text(head) and sample_table(path) is not None)


def parts_of(paths: Sequence[Path]) -> list[Sequence[Path]]:
    """The files of each signal of a recording."""
    return [paths] if ExportHeader.at(paths[0]).values else [[path] for path in paths]


def open_signal(paths: Sequence[Path], on_cut: OnCut) -> Signal:
    path, head = paths[0], read_head(paths[0], 16)
    if is_wav(head):
        return wav_signal(path, on_cut)
    if is_npy(head):
        return npy_signal(path, on_cut)
    if ExportHeader.at(path).values:
        return stream_export_signal(paths, on_cut)
    if table := sample_table(path):
        return text_signal(table)
    raise InputError("it no longer holds samples.", path)


def _recording_of(path: Path) -> Hashable:
    if (header := ExportHeader.at(path)).values:
        return header.test
    with contextlib.suppress(InputError):
        signal = open_signal([path], lambda *_: None)
        if signal.likely_layout == RawLayout.HITS and not signal.waveform_rows:
            return path.parent, path.suffix.lower()
    return path


def group_signals(paths: Sequence[Path]) -> list[list[Path]]:
    """Files of one event each make a recording with the others of their kind in their folder."""
    groups: dict[Hashable, list[Path]] = {}
    for path in sorted(paths, key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(20), str(path))):
        groups.setdefault(_recording_of(path), []).append(path)
    return list(groups.values())
