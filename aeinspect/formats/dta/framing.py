"""Finding the messages in a stretch of a DTA file, and finding them again after damage."""

import re
from dataclasses import dataclass

import numpy as np

from aeinspect.formats.dta.messages import LENGTH_BYTES, Id
from aeinspect.survey.arrays import Array, Ints

_REGULAR = (Id.HIT, Id.TIME_DRIVEN, Id.FORCED_SAMPLE, Id.SELF_TEST, Id.WAVEFORM)
# So many familiar records in a row do not occur by chance.
_CHAIN = 4
_MOST_SIGNATURES = 32
SEARCH_BYTES = 1 << 20


@dataclass(frozen=True)
class Frames:
    """Whole messages in `data`, by where their bodies start."""

    data: Array
    starts: Ints
    lengths: Ints

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Array | slice) -> "Frames":
        return Frames(self.data, self.starts[rows], self.lengths[rows])

    @property
    def end(self) -> int:
        return int(self.starts[-1] + self.lengths[-1]) if len(self) else 0

    def byte(self, offset: int) -> Array:
        """Of each body. It means nothing for a body that is shorter."""
        return self.data.take(self.starts + offset, mode="clip")

    def body(self, index: int) -> bytes:
        return self.data[self.starts[index] :][: self.lengths[index]].tobytes()

    def matrix(self, width: int) -> Array:
        """The first bytes of each body, which must have that many."""
        if not len(self):
            return np.empty((0, width), np.uint8)
        return np.lib.stride_tricks.sliding_window_view(self.data, width)[self.starts]


def _walk(data: bytes) -> Frames:
    # This plain loop takes less time for a million messages than importing a compiler would.
    ends, position = [0], 0
    try:
        while length := data[position] + 256 * data[position + 1]:
            position += length + LENGTH_BYTES
            ends.append(position)
    except IndexError:
        if position > len(data):
            ends.pop()
    edges = np.array(ends, np.int64)
    return Frames(np.frombuffer(data, np.uint8), edges[:-1] + LENGTH_BYTES, np.diff(edges) - LENGTH_BYTES)


class Framer:
    """Learns the lengths and IDs of a file's regular records, and by them tells damage from the unknown."""

    def __init__(self) -> None:
        self._signatures: set[int] = set()

    def split(self, data: bytes, is_last: bool) -> tuple[Frames, int | None]:
        """The sound messages from the start of `data` and, if damage follows them, where it ends."""
        frames = _walk(data)
        ids = frames.byte(0)
        signatures = frames.lengths | ids.astype(np.int64) << 16
        familiar = np.isin(signatures, list(self._signatures)) | (ids == Id.WAVEFORM)
        self._learn(signatures[~familiar & np.isin(ids, _REGULAR)])
        familiar |= np.isin(signatures, list(self._signatures))
        rest = data[frames.end : frames.end + LENGTH_BYTES]
        blocked = rest == b"\0\0" or (is_last and bool(rest))
        # What could not be framed at the end counts as one more unfamiliar message.
        edges = np.flatnonzero(np.diff(np.r_[True, familiar, not blocked, True]))
        for first, last in edges.reshape(-1, 2).tolist():
            if last == first + 1 and last <= len(frames) and ids[first] != Id.HIT:
                continue
            # The record before the run may be the one whose length is wrong.
            start = int(frames.starts[max(first - 1, 0)]) if len(frames) else 1
            end = frames[:last].end if last <= len(frames) else len(data)
            if (resume := self.find_records(data, start, end)) is not None:
                sound = frames[:first]
                return sound[:-1] if sound.end > resume else sound, resume
        return frames, None

    def _learn(self, signatures: Ints) -> None:
        values, counts = np.unique(signatures, return_counts=True)
        self._signatures.update(values[counts >= _CHAIN][: _MOST_SIGNATURES - len(self._signatures)].tolist())

    def find_records(self, data: bytes, start: int, end: int) -> int | None:
        """Where familiar records begin again, within `SEARCH_BYTES` of `start`."""
        end = min(end, start + SEARCH_BYTES)
        heads = {signature.to_bytes(3, "little") for signature in self._signatures}
        if not heads:
            return None
        for match in re.compile(b"|".join(map(re.escape, sorted(heads)))).finditer(data, start, end):
            position = match.start()
            for _ in range(_CHAIN):
                head = data[position : position + 3]
                if head not in heads and head[2:] != bytes([Id.WAVEFORM]):
                    break
                position += LENGTH_BYTES + int.from_bytes(head[:2], "little")
            else:
                return match.start()
        return None
