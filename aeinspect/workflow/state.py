"""What an open project holds at one moment. Reading it needs no lock and never touches the file."""

import functools
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from aeinspect.store.records import Record, decode
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import Columns, Hits

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Slot(Generic[T]):
    """A place in the project for one value, made of frozen dataclasses, tuples, dicts and numeric arrays.

    `name` and the value's field names are part of the file format. `restore` may amend what undo puts back.
    """

    name: str
    value_type: Any
    default: T
    restore: Callable[["State", T], T] | None = None


@dataclass(frozen=True)
class Table:
    """Columns that grow by rows and are kept in memory as well as in the file."""

    name: str


HITS = Table("hits")
WAVEFORMS = Table("waveforms")
# Row for row with the hits, as far as they are classified: `hit_class` (int16) and `confidence` (float32).
PREDICTIONS = Table("predictions")
HISTORY = Table("history")
TABLES = (HITS, WAVEFORMS, PREDICTIONS, HISTORY)

Topic = Slot[Any] | Table


class Held:
    """The content of one topic. Its identity is the version that derived values are cached under."""

    def __init__(self, value: Any = None, record: Record | None = None, decoded: bool = True) -> None:
        self.value, self.record, self.decoded = value, record, decoded


class State:
    """Never changes: an edit makes a new one. Treat the arrays in it as read-only."""

    def __init__(self, held: Mapping[str, Held], memo: dict[Hashable, tuple[Any, Any]]) -> None:
        self.held = held
        self.memo = memo

    def get(self, slot: Slot[T]) -> T:
        held = self.held.get(slot.name)
        if held is None:
            return slot.default
        if not held.decoded and held.record:
            try:
                held.value, held.decoded = decode(held.record, slot.value_type), True
            except ValueError as error:
                raise InputError(f'the project\'s record "{slot.name}" is damaged: {error}') from error
        return held.value

    def table(self, table: Table) -> Columns:
        """No columns while it has no rows."""
        held = self.held.get(table.name)
        return held.value if held else {}

    @property
    def hits(self) -> Hits:
        return Hits(self.table(HITS) or None)

    def replaced(self, held: Mapping[str, Held]) -> "State":
        return State({**self.held, **held}, self.memo)


def derived(*topics: Topic) -> Callable[[Callable[[State], T]], Callable[[State], T]]:
    """Keep the function's last result until one of `topics` changes. List all it reads, even indirectly."""

    def decorate(compute: Callable[[State], T]) -> Callable[[State], T]:
        @functools.wraps(compute)
        def cached(state: State) -> T:
            versions = tuple(state.held.get(topic.name) for topic in topics)
            known = state.memo.get(compute)
            if known is None or known[0] != versions:
                known = state.memo[compute] = (versions, compute(state))
            return known[1]

        return cached

    return decorate
