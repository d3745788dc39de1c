"""What an import read, and what it skipped and why."""

from dataclasses import dataclass

from aeinspect.formats.reader import LEVELS, PARAMETRICS, SELF_TEST, Skipped
from aeinspect.survey.recording import Recording
from aeinspect.survey.wording import count_of
from aeinspect.workflow.intake.sources import plain_name
from aeinspect.workflow.intake.storing import Intake

_MOST_NAMED = 10
_ROWS = {LEVELS: "background level", PARAMETRICS: "parametric sample", SELF_TEST: "self-test record"}


@dataclass(frozen=True)
class Outcome:
    """For one recording's files. `recording` is None where their hashes were known, so they were not read."""

    name: str
    format: str
    recording: int | None = None
    is_new: bool = False
    adds_data: bool = False
    hits: int = 0
    waveforms: int = 0
    repeated: int = 0
    files: int = 0
    series: tuple[tuple[str, int], ...] = ()
    assumptions: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()

    @staticmethod
    def of(intake: Intake, recording: Recording) -> "Outcome":
        reader = intake.reader
        return Outcome(
            recording.shown_name,
            reader.FORMAT or recording.format,
            intake.index,
            intake.is_new,
            intake.is_new or intake.adds_data,
            intake.hits,
            intake.waveforms,
            intake.repeated,
            len(reader.paths),
            tuple(intake.series.items()),
            tuple(dict.fromkeys((*reader.recording().assumptions, *reader.assumptions))),
            tuple(reader.skipped),
        )

    @property
    def lines(self) -> list[str]:
        title = f"{self.name} ({self.format}{f', {self.files:,} files' if self.files > 1 else ''})"
        added = f"{count_of(self.hits, 'hit')} and {count_of(self.waveforms, 'waveform')}"
        if not self.adds_data:
            lines = [f"{title}: already in the project, so nothing was added."]
        elif self.is_new:
            lines = [f"{title}: {added}."]
        else:
            lines = [
                f"{title}: added {added} to it; it had {count_of(self.repeated, 'hit')} of these already."
            ]
        if self.series:
            kept = ", ".join(count_of(count, _ROWS.get(name, "record")) for name, count in self.series)
            lines.append(f"  Kept apart from the hits: {kept}.")
        lines += [f"  {sentence}" for sentence in self.assumptions if self.adds_data]
        return lines + [f"  Skipped: {each}" for each in self.skipped]


@dataclass(frozen=True)
class ImportSummary:
    outcomes: tuple[Outcome, ...]
    other_files: tuple[Skipped, ...] = ()

    @property
    def hits(self) -> int:
        return sum(outcome.hits for outcome in self.outcomes)

    @property
    def recordings(self) -> tuple[int, ...]:
        """Those that are new or have gained something."""
        return tuple(
            {each.recording: 0 for each in self.outcomes if each.adds_data and each.recording is not None}
        )

    @property
    def lines(self) -> list[str]:
        lines = [line for outcome in self.outcomes for line in outcome.lines]
        lines += [f"Skipped: {each}" for each in self.other_files[:_MOST_NAMED]]
        if len(self.other_files) > _MOST_NAMED:
            lines.append(f"Skipped: {count_of(len(self.other_files) - _MOST_NAMED, 'other file')}")
        return [plain_name(line) for line in lines]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)
