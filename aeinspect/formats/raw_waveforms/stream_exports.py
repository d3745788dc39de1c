"""AEwin's stream exports: each channel of a stream in a run of text files."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from aeinspect.formats.export_header import STREAM_KEY, ExportHeader
from aeinspect.formats.raw_waveforms.binary import CUT, OnCut
from aeinspect.formats.raw_waveforms.signal import Chunks, Signal
from aeinspect.formats.tail import read_head
from aeinspect.survey.arrays import Array
from aeinspect.survey.errors import InputError

_LARGEST_BYTES = 1 << 28


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(f"{error}.", path) from None


def _first_sample(path: Path, header: ExportHeader) -> int:
    index = re.search(r"\((\d{1,15})", header.values.get(STREAM_KEY, "")) or re.search(
        r"_(\d{1,15})$", path.stem
    )
    return int(index[1]) if index else 0


def _channel_samples(files: list[tuple[int, Path]], first: int, on_cut: OnCut) -> Iterator[Array]:
    for start, path in files:
        if start != first:
            raise InputError(
                f"it begins at sample {start:,}, not {first:,}: a file of this stream is missing or cut.",
                path,
            )
        if (size := path.stat().st_size) > _LARGEST_BYTES:
            raise InputError(
                f"a stream's file may have up to {_LARGEST_BYTES >> 20} MB. Export it in parts.", path
            )
        header, data = ExportHeader.at(path), read_head(path, size)
        with _naming(path):
            declared = header.number(STREAM_KEY, 0, 1e12)
            ends_early = data.count(b"\n", header.size) < declared
            volts = (
                header.samples(data[: data.rfind(b"\n") + 1] if ends_early else data) * header.volts_per_unit
            )
        if len(volts) < declared:
            on_cut(path, CUT, f"sample {first + len(volts):,}")
        first += len(volts)
        yield volts.astype(np.float32)


def stream_export_signal(paths: Sequence[Path], on_cut: OnCut) -> Signal:
    files: dict[int, list[tuple[int, Path]]] = {}
    for path in paths:
        header = ExportHeader.at(path)
        with _naming(path):
            files.setdefault(header.channel, []).append((_first_sample(path, header), path))
            rate_hz = header.rate_hz
            gain_db = header.number("PRE-AMP GAIN", -40, 140) if "PRE-AMP GAIN" in header.values else None
    first = min(start for each in files.values() for start, _ in each)
    channels = tuple(sorted(files))
    if len({len(each) for each in files.values()}) > 1:
        raise InputError(
            "the channels of this stream have different numbers of files. Give them all.", paths[0]
        )

    def chunks() -> Chunks:
        runs = [_channel_samples(sorted(files[channel]), first, on_cut) for channel in channels]
        # Channels may have different gains, and the signal is given at one.
        gains_db = [
            ExportHeader.at(files[channel][0][1]).number("PRE-AMP GAIN", -40, 140)
            if gain_db is not None
            else 0
            for channel in channels
        ]
        for done, parts in enumerate(zip(*runs, strict=True), 1):
            chunk = np.zeros((len(parts), max(map(len, parts))), np.float32)
            for row, part, its_gain_db in zip(chunk, parts, gains_db, strict=True):
                row[: len(part)] = part * 10 ** (((gain_db or 0) - its_gain_db) / 20)
            yield chunk.T, done * len(channels) / len(paths)

    return Signal(
        paths[0],
        chunks,
        channels,
        1 << 62,
        False,
        1.0,
        True,
        rate_hz,
        gain_db,
        first / rate_hz,
        header.started,
        header.name,
    )
