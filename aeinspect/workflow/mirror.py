"""A table's copy in memory, which grows in constant time a row."""

import numpy as np

from aeinspect.survey.arrays import Array
from aeinspect.survey.hits import Columns


class Mirror:
    def __init__(self) -> None:
        self.length = 0
        self._buffers: dict[str, Array] = {}

    def replace_from(self, start: int, tail: Columns) -> Columns:
        """Keep the rows before `start`, add `tail`, and return the whole. Earlier results stay valid."""
        end = start + len(next(iter(tail.values()), ()))
        buffers = {}
        for name, values in tail.items():
            old = self._buffers.get(name)
            if start == 0:
                buffer = values
            elif old is None or end > len(old) or start < self.length:
                buffer = np.empty(end + end // 4, values.dtype)
                buffer[:start] = old[:start] if old is not None else np.nan if values.dtype.kind == "f" else 0
                buffer[start:end] = values
            else:
                buffer = old
                buffer[start:end] = values
            buffers[name] = buffer
        self._buffers, self.length = buffers, end
        return {name: buffer[:end] for name, buffer in buffers.items()}
