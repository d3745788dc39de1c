"""What every reader does, for importing a finished recording and for following a growing one alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, TypeVar

from aeinspect.formats.options import SETTINGS, ImportOptions, Question, RawLayout, TablePreview
from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Block, Recording

Answer = TypeVar("Answer", float, RawLayout)

HEAD_BYTES = 8192
# The names of a block's series.
LEVELS = "levels"
PARAMETRICS = "parametrics"
SELF_TEST = "self_test"


class NotARecording(InputError):
    """A file that only looked like one. Raised before any block, it does not stop the import of a folder."""


@dataclass(frozen=True)
class WaveformsOnly(Block):
    """Waveforms that came after their hits had been given. Its hits only say, by time and channel, which."""


@dataclass(frozen=True)
class Skipped:
    """`count` records or files were left out for one reason. `place` is where the first of them is."""

    path: Path
    reason: str
    place: str = ""
    count: int = 1

    def __str__(self) -> str:
        where = ", ".join(part for part in (self.path.name, self.place) if part)
        return f"{where}{f' and {self.count - 1:,} more' if self.count > 1 else ''}: {self.reason}"


class Reader(ABC):
    """Reads the files of one recording. Its module names it as `READER` and is listed in the registry.

    Making one is quick: it looks at no more than it needs to `ask` its questions. It need not recognise
    data that a project already holds, since the importer drops those hits by their time and channel.
    """

    FORMAT: ClassVar[str]
    # Whether an instrument writes this format as it records, so that it can be followed.
    GROWS: ClassVar[bool] = False
    # Whether its hits are only carriers of waveforms, to be joined to another file's hits where they match.
    JOINS: ClassVar[bool] = False
    # Whether a long test is split into files that each carry the time at which the first began.
    SPLITS: ClassVar[bool] = False

    def __init__(self, paths: Sequence[Path], options: ImportOptions) -> None:
        self.paths = list(paths)
        self.options = options
        self.questions: dict[str, Question] = {}
        self.assumptions: list[str] = []
        self.preview: TablePreview | None = None
        # False where the reader made the times up, so that equal times do not mean equal hits.
        self.has_clock = True
        self._skipped: dict[str, Skipped] = {}

    @staticmethod
    @abstractmethod
    def recognises(path: Path, head: bytes) -> bool:
        """By the file's first `HEAD_BYTES`, of which a file being written may have fewer."""

    @classmethod
    def group(cls, paths: Sequence[Path]) -> list[list[Path]]:
        """The files of each recording that these recognised files belong to."""
        return [[path] for path in paths]

    @abstractmethod
    def blocks(self, progress: Progress = SILENT, growing: bool = False) -> Iterator[Block]:
        """What no earlier call gave, in blocks of at most some tens of megabytes.

        While `growing`, a half-written record is left for a later call; otherwise it is skipped and noted.
        The caller may stop between blocks, so the reader moves its position on before it yields.
        """

    @abstractmethod
    def recording(self) -> Recording:
        """As far as it is read. The importer adds sources and assumptions, and widens it to its hits."""

    def extend(self, paths: Sequence[Path]) -> None:
        """Take in files of this recording that have appeared while it is followed."""
        known = set(self.paths)
        self.paths += [path for path in paths if path not in known]

    @property
    def waveforms_only(self) -> bool:
        return self.JOINS

    @property
    def skipped(self) -> list[Skipped]:
        return list(self._skipped.values())

    def skip(self, path: Path, reason: str, place: str = "", count: int = 1) -> None:
        """Note what is left out. Notes with the same reason are counted together."""
        first = self._skipped.get(reason, Skipped(path, reason, place, 0))
        self._skipped[reason] = replace(first, count=first.count + count)

    def assume(self, sentence: str) -> None:
        if sentence not in self.assumptions:
            self.assumptions.append(sentence)

    def ask(self, option: str, default: Answer, reason: str) -> Answer:
        """The user's answer or else `default`, recorded either way. `reason` is a sentence."""
        given = getattr(self.options, option)
        value: Answer = default if given is None else given
        self.questions[option] = Question(option, value, reason)
        if isinstance(value, RawLayout):
            said, flag = f"Layout: {value}", "--layout"
        else:
            shown, flag = SETTINGS[option].shown, SETTINGS[option].flag
            said = f"{shown.title}: {value * shown.scale:.10g} {shown.unit}"
        self.assume(f"{said}, assumed ({flag} sets it). {reason}" if given is None else f"{said}, as given.")
        return value
