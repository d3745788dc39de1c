"""What can be written as one atomic change to a project."""

from typing import Any, TypeVar

import numpy as np

from aeinspect.store import records, samples, tables
from aeinspect.store.container import Container
from aeinspect.survey.arrays import Ints
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import NO_WAVEFORM, Columns, Hits
from aeinspect.survey.recording import Block
from aeinspect.survey.waveforms import Waveforms
from aeinspect.workflow.state import HITS, WAVEFORMS, Held, Slot, State, Table

T = TypeVar("T")
# Hits are held in memory, at about 300 bytes each while they are shown.
MOST_HITS = 20_000_000


def series_table(recording: int, name: str) -> str:
    return f"series/{recording}/{name}"


class Transaction:
    """Made by `Project.transaction`. `state` is the project as it was before."""

    def __init__(self, container: Container, state: State, stored: dict[str, records.Record]) -> None:
        self._container = container
        self._stored = stored
        self.state = state
        self.slots: dict[Slot[Any], Held] = {}
        self.first_changed_row: dict[Table, int] = {}

    def get(self, slot: Slot[T]) -> T:
        """The value with this transaction's own changes."""
        return self.slots[slot].value if slot in self.slots else self.state.get(slot)

    def set(self, slot: Slot[T], value: T) -> None:
        record = records.encode(value)
        previous = self.slots[slot].record if slot in self.slots else self._stored.get(slot.name)
        self._container.write(lambda h5: records.write_record(h5, slot.name, record, previous))
        self.slots[slot] = Held(value, record)

    def write(self, table: Table | str, columns: Columns, start: int | None = None) -> int:
        """Write rows from `start`, or append them; return the first row.

        A table given by name alone, such as a cache, stays in the file: see `Project.read_table`.
        """
        name = table.name if isinstance(table, Table) else table
        first = self._container.write(lambda h5: tables.write_table(h5, name, columns, start))
        self._note(table, first)
        return first

    def clear(self, table: Table | str) -> None:
        self._container.write(
            lambda h5: tables.drop_table(h5, table.name if isinstance(table, Table) else table)
        )
        self._note(table, 0)

    def _note(self, table: Table | str, row: int) -> None:
        if isinstance(table, Table):
            self.first_changed_row[table] = min(row, self.first_changed_row.get(table, row))

    def append_waveforms(self, waveforms: Waveforms) -> Ints:
        """Store them and return their values for the hits' `waveform` column."""
        index = self._container.write(lambda h5: samples.append_samples(h5, waveforms))
        return self.write(WAVEFORMS, index) + np.arange(len(waveforms))

    def append_block(self, recording: int, block: Block) -> None:
        if count := len(block.hits):
            waveform = np.full(count, NO_WAVEFORM)
            if block.waveforms:
                waveform[block.waveform_hits] = self.append_waveforms(block.waveforms)
            hits = Hits({**block.hits.columns, "recording": np.full(count, recording), "waveform": waveform})
            if self.write(HITS, hits.columns) + count > MOST_HITS:
                cause = f"a project holds at most {MOST_HITS:,} hits. Put the rest in another project."
                raise InputError(cause, self._container.path)
        for name, columns in block.series.items():
            self.write(series_table(recording, name), columns)
