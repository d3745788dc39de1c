"""WAV and NPY files."""

import math
import struct
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np

from aeinspect.formats.raw_waveforms.signal import (
    LONGEST_HIT_SAMPLES,
    MOST_CHANNELS,
    SAMPLES_A_CHUNK,
    Chunks,
    Signal,
    as_samples,
    numbered,
)
from aeinspect.formats.tail import open_shared, read_head
from aeinspect.survey.arrays import Array
from aeinspect.survey.errors import InputError

# Told the reason and the place when a file turns out to be cut short.
OnCut = Callable[[Path, str, str], None]
CUT = "the file stops here, before the length that it declares"


def is_wav(head: bytes) -> bool:
    return head[:4] in (b"RIFF", b"RIFX", b"RF64") and head[8:12] == b"WAVE"


def is_npy(head: bytes) -> bool:
    return head.startswith(b"\x93NUMPY")


def wav_signal(path: Path, on_cut: OnCut) -> Signal:
    import soundfile

    def damaged(error: soundfile.LibsndfileError) -> InputError:
        return InputError(f"this WAV file cannot be read: {error.error_string}", path)

    try:
        with open_shared(path) as file, soundfile.SoundFile(file.fileno(), closefd=False) as sound:
            frames, width, rate_hz = sound.frames, sound.channels, sound.samplerate
            is_whole_numbers = sound.subtype in ("PCM_16", "PCM_S8", "PCM_U8")
    except soundfile.LibsndfileError as error:
        raise damaged(error) from None

    def chunks() -> Chunks:
        done = 0
        try:
            with open_shared(path) as file, soundfile.SoundFile(file.fileno(), closefd=False) as sound:
                dtype = "int16" if is_whole_numbers else "float32"
                while len(chunk := sound.read(SAMPLES_A_CHUNK // width, dtype, always_2d=True)):
                    done += len(chunk)
                    yield chunk, done / frames
        except soundfile.LibsndfileError as error:
            raise damaged(error) from None
        kind, declared = struct.unpack("<4sI", read_head(path, 8))
        if kind == b"RIFF" and path.stat().st_size < declared:
            on_cut(path, CUT, f"sample {done:,}")

    unit = 1 / 32768 if is_whole_numbers else 1.0
    return Signal(path, chunks, numbered(width), frames, unit=unit, rate_hz=float(rate_hz))


def _npy_header(path: Path) -> tuple[tuple[int, ...], bool, np.dtype[np.generic], int]:
    """Its shape, whether it is in Fortran's order, its type and where its numbers begin."""
    with open_shared(path) as file, warnings.catch_warnings(action="ignore"):
        try:
            is_first_version = np.lib.format.read_magic(file) == (1, 0)
            if not is_first_version and int.from_bytes(read_head(path, 12)[8:], "little") > 1 << 16:
                raise ValueError
            read = (
                np.lib.format.read_array_header_1_0
                if is_first_version
                else np.lib.format.read_array_header_2_0
            )
            shape, fortran, dtype = read(file)
        except Exception:
            raise InputError("the header of this NPY file is damaged.", path) from None
        if dtype.kind not in "iuf" or not 1 <= len(shape) <= 3 or min(shape) < 1:
            cause = f"it holds {dtype} of shape {shape}, not samples on one, two or three axes."
            raise InputError(cause, path)
        return shape, fortran, dtype, file.tell()


def npy_signal(path: Path, on_cut: OnCut) -> Signal:
    shape, fortran, dtype, offset = _npy_header(path)
    present = (path.stat().st_size - offset) // dtype.itemsize
    is_cut = present < math.prod(shape)
    # Of two axes the longer is time, unless both are too long to be channels.
    time_first = len(shape) == 1 or (len(shape) == 2 and shape[1] <= min(MOST_CHANNELS, shape[0] - 1))
    channels_first = (
        len(shape) == 2 and not time_first and shape[0] <= MOST_CHANNELS and shape[1] > LONGEST_HIT_SAMPLES
    )
    if is_cut:
        shape = (present // math.prod(shape[1:]), *shape[1:])
        if fortran or channels_first or not shape[0]:
            raise InputError(
                "the file is cut short, so that none of its rows can be trusted to be whole.", path
            )

    def whole() -> Array:
        # Mapped anew for each chunk, so that the pages already read do not count as this program's memory.
        values = np.memmap(path, dtype, "r", offset, shape, "F" if fortran else "C")
        if time_first or channels_first:
            return values.T if channels_first else values.reshape(shape[0], -1) if len(shape) == 1 else values
        return values[:, None] if len(shape) == 2 else values

    rows, width, *length = whole().shape

    def chunks() -> Chunks:
        step = max(1, SAMPLES_A_CHUNK // (width * math.prod(length)))
        for start in range(0, rows, step):
            yield as_samples(np.array(whole()[start : start + step])), min(1.0, (start + step) / rows)
        if is_cut:
            on_cut(path, CUT, f"row {rows + 1:,}")

    unit = 1.0 if dtype.kind == "f" else 1 / 32768
    return Signal(path, chunks, numbered(width), length[0] if length else rows, bool(length), unit)
