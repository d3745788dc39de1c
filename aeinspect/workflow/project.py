"""An open project: every change is stored, then shown, then announced."""

import getpass
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from threading import RLock
from typing import Any, Self

import numpy as np

from aeinspect.store import container, records, samples, tables
from aeinspect.store.disk import Disk
from aeinspect.survey.arrays import Array, Ints
from aeinspect.survey.errors import InputError
from aeinspect.survey.output import replacing
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.waveforms import Waveforms
from aeinspect.workflow.mirror import Mirror
from aeinspect.workflow.state import HISTORY, TABLES, WAVEFORMS, Held, Slot, State, Table, Topic
from aeinspect.workflow.transaction import Transaction

Values = Mapping[Slot[Any], Any]
UNDO_DEPTH = 500


@dataclass(frozen=True)
class Change:
    topics: frozenset[Topic]
    state: State


@dataclass(frozen=True)
class Edit:
    """Applying it undoes or redoes the change that it describes."""

    description: str
    values: Values


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, ImportError, OSError):
        return "unknown"


class Project:
    """Any thread may use it, but the window's own thread reads only `state`: the rest waits for the disk."""

    def __init__(self, path: Path, read_only: bool = False, disk_type: type[Disk] = Disk) -> None:
        self.path = path
        self.user = _login_name()
        self.listeners: list[Callable[[Change], None]] = []
        self.undo_stack: list[Edit] = []
        self.redo_stack: list[Edit] = []
        # Held for a whole transaction. Hold it too between reading the state and the edit that builds on it.
        self.lock = RLock()
        self._container = container.Container(path, read_only, disk_type)
        self._mirrors = {table: Mirror() for table in TABLES}
        try:
            self._stored, loaded = self._container.read(
                lambda h5: (records.read_records(h5), {t: tables.read_table(h5, t.name) for t in TABLES})
            )
        except BaseException:
            self._container.close()
            raise
        held = {name: Held(record=record, decoded=False) for name, record in self._stored.items()}
        held |= {t.name: Held(self._mirrors[t].replace_from(0, columns)) for t, columns in loaded.items()}
        self._state = State(held, {})
        self._unloaded: dict[Table, int] = {}

    @classmethod
    def create(cls, path: Path) -> Self:
        container.create(path)
        return cls(path)

    @classmethod
    @contextmanager
    def opened_or_created(cls, path: Path) -> Iterator[Self]:
        """A project that this call creates is removed again if the work fails before anything is stored."""
        is_new = not path.exists()
        project = cls.create(path) if is_new else cls(path)
        try:
            yield project
        except BaseException:
            project.close()
            if is_new and not project._stored:
                path.unlink()
            raise
        project.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self.lock:
            self._container.close()

    def copy_to(self, path: Path, progress: Progress = SILENT) -> None:
        """Write the project as it stands to another file. Edits wait meanwhile."""
        if path.exists():
            if path.samefile(self.path):
                raise InputError("this is the project itself, in which every change is already saved.", path)
            with Project(path) as replaced:
                replaced.require_writable()
        with self.lock, replacing(path, ".h5") as partial:
            self._container.copy_to(partial, progress)

    @property
    def read_only_reason(self) -> str:
        return self._container.read_only_reason

    def require_writable(self) -> None:
        """Call before long work whose result could not be stored."""
        self._container.require_writable()

    @property
    def state(self) -> State:
        # New rows are read back on first use, so a command that only imports never holds them in memory.
        if self._unloaded:
            with self.lock:
                for table, start in list(self._unloaded.items()):
                    columns = self._mirrors[table].replace_from(
                        start, self.read_table(table.name, slice(start, None))
                    )
                    self._state = self._state.replaced({table.name: Held(columns)})
                    del self._unloaded[table]
        return self._state

    def read_table(
        self, name: str, rows: slice = slice(None), columns: Iterable[str] | None = None
    ) -> dict[str, Array]:
        return self._container.read(lambda h5: tables.read_table(h5, name, rows, columns))

    def table_names(self, folder: str) -> list[str]:
        return self._container.read(lambda h5: tables.table_names(h5, folder))

    def waveforms(self, hit_rows: Ints) -> Waveforms:
        """Those of these hits, which must each have one."""
        state = self.state
        rows = state.hits["waveform"][hit_rows]
        if (rows < 0).any():
            raise ValueError("a hit without a waveform was asked for")
        return self._container.read(lambda h5: samples.read_waveforms(h5, state.table(WAVEFORMS), rows))

    @contextmanager
    def transaction(self, description: str = "") -> Iterator[Transaction]:
        """One atomic, durable change that is not undone. A description goes into the history."""
        with self.lock:
            change = Transaction(self._container, self.state, self._stored)
            with self._container.transaction():
                yield change
                if description:
                    self._log(change, description)
            self._stored |= {slot.name: held.record for slot, held in change.slots.items() if held.record}
            self._unloaded.update(change.first_changed_row)
            self._show(change.slots, change.first_changed_row)

    def _log(self, change: Transaction, description: str) -> None:
        entry = {
            "when": datetime.now().astimezone().isoformat(timespec="seconds"),
            "who": self.user,
            "what": description,
        }
        # HDF5 text is UTF-8 that ends at a NUL, while a file name can be any bytes.
        plain = {
            key: text.replace("\0", " ").encode(errors="replace").decode() for key, text in entry.items()
        }
        change.write(HISTORY, {key: np.array([text], object) for key, text in plain.items()})

    def _show(self, slots: Mapping[Slot[Any], Held], changed_tables: Iterable[Table] = ()) -> None:
        self._state = self._state.replaced({slot.name: held for slot, held in slots.items()})
        for listener in self.listeners:
            listener(Change(frozenset([*slots, *changed_tables]), self.state))

    def remember(self, values: Values) -> None:
        """Show values without storing them: for what can be worked out again, as on a read-only project."""
        with self.lock:
            self._show({slot: Held(value) for slot, value in values.items()})

    def edit(self, description: str, values: Values) -> None:
        """Set slots as one durable step that can be undone, described like "Add a rain window"."""
        with self.lock:
            self._apply(Edit(description, values), description, self.undo_stack, self.redo_stack.clear)

    def adjust(self, description: str, values: Values) -> None:
        """An edit that a read-only project allows too, and keeps until it is closed."""
        if self.read_only_reason:
            self.remember(values)
        else:
            self.edit(description, values)

    def keep(self, description: str, values: Values) -> None:
        """Store results, which are not undone. A read-only project keeps them until it is closed."""
        if self.read_only_reason:
            self.remember(values)
            return
        with self.transaction(description) as change:
            for slot, value in values.items():
                change.set(slot, value)

    def undo(self) -> None:
        self._reverse("Undo", self.undo_stack, self.redo_stack)

    def redo(self) -> None:
        self._reverse("Redo", self.redo_stack, self.undo_stack)

    def _reverse(self, verb: str, source: list[Edit], target: list[Edit]) -> None:
        with self.lock:
            if source:
                edit, state = source[-1], self.state
                values = {
                    s: s.restore(state, value) if s.restore else value for s, value in edit.values.items()
                }
                self._apply(Edit(edit.description, values), f"{verb}: {edit.description}", target, source.pop)

    def _apply(
        self, edit: Edit, logged_as: str, inverses: list[Edit], when_stored: Callable[[], object]
    ) -> None:
        inverse = Edit(edit.description, {slot: self.state.get(slot) for slot in edit.values})

        def update_stacks(_: Change) -> None:
            when_stored()
            inverses.append(inverse)
            del inverses[:-UNDO_DEPTH]

        # The stacks move only if the commit succeeds, yet before anyone else hears of the change.
        self.listeners.insert(0, update_stacks)
        try:
            self.require_writable()
            self.keep(logged_as, edit.values)
        finally:
            self.listeners.remove(update_stacks)
