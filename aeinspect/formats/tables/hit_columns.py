"""Guessing what each column of a table of hits holds, and in which unit."""

import contextlib
from collections.abc import Mapping
from statistics import median

from aeinspect.formats.options import ColumnChoice
from aeinspect.formats.tables.headings import Field, Vocabulary, plain, unit_named
from aeinspect.formats.tables.hit_fields import usual_unit
from aeinspect.formats.tables.sources import NOT_DECODED, NOT_UTF8
from aeinspect.formats.tables.table import Table
from aeinspect.survey.errors import InputError

_MOST_COLUMNS = 1000
# The years 2000 and 2100, as spreadsheets number days.
_FIRST_DAY, _LAST_DAY = 36526, 73051
_ONLY_TIMES = {"time_s", "day", "recording"}
HOW_TO_CORRECT = "Correct it in the preview, or with --column."


def shown_headings(table: Table) -> tuple[str, ...]:
    """Each different from the others and none empty, so that a correction can name its column."""
    given = table.headings or ("",) * max(map(len, table.sample), default=0)
    if len(given) > _MOST_COLUMNS:
        raise InputError(f"a table of hits may have up to {_MOST_COLUMNS:,} columns.", table.path)
    return tuple(
        heading if heading and heading not in given[:index] else f"column {index + 1}"
        for index, heading in enumerate(given)
    )


def choose_columns(
    table: Table, vocabulary: Vocabulary, corrections: Mapping[str, ColumnChoice]
) -> tuple[dict[int, ColumnChoice], list[str], str]:
    """What the columns that are read hold, the guesses in sentences, and why they will not do, if so."""
    headings = shown_headings(table)
    chosen, problems = _corrected(headings, vocabulary, corrections)
    corrected = set(chosen)
    free = ["" if index in chosen else heading for index, heading in enumerate(table.headings)]
    # Beside an absolute energy, or in whole numbers, a bare "energy" is Mistras's count of it.
    for index, heading in enumerate(free):
        if plain(heading) in ("energy", "能量") and all(
            value.is_integer() for value in _numbers(table, index)
        ):
            free[index] = "ener"
    for name, matches in vocabulary.columns(free).items():
        if name not in (choice.column for choice in chosen.values()):
            index, match = matches[0]
            chosen[index] = ColumnChoice(name, match.unit)
    chosen = {index: chosen[index] for index in sorted(chosen) if chosen[index].column}
    guessed = []
    for index, choice in chosen.items():
        field = vocabulary.fields[choice.column]
        if not field.units:
            chosen[index] = ColumnChoice(field.name)
            continue
        cells = [row[index] for row in table.sample if index < len(row)]
        is_clock = field.name == "time_s" and sum(":" in cell for cell in cells) > len(cells) / 2
        unit = "s" if is_clock else unit_named(choice.unit, field.units)
        if index in corrected and not choice.unit and (named := vocabulary.match(headings[index])):
            unit = unit or unit_named(named.unit, field.units)
        if unit is None and choice.unit:
            units = ", ".join(field.units)
            problems.append(f'the unit of "{headings[index]}" is not one of {units}. {HOW_TO_CORRECT}')
        if unit is None:
            numbers = _numbers(table, index)
            unit = _likely_unit(field, numbers)
            if (
                field.name == "time_s"
                and numbers
                and _FIRST_DAY < min(numbers) <= max(numbers) < min(_LAST_DAY, min(numbers) + 3)
            ):
                problems.append(
                    f'"{headings[index]}" could be seconds or a spreadsheet\'s dates: set its '
                    f"unit to s or days. {HOW_TO_CORRECT}"
                )
            guessed.append(f'"{headings[index]}" in {unit}')
        chosen[index] = ColumnChoice(field.name, unit)
    held = {choice.column for choice in chosen.values()}
    # Any log has times, and taking one for hits would add hours of quiet to the survey.
    if "time_s" not in held or (len(headings) > 1 and not corrected and held <= _ONLY_TIMES):
        wanted = "a channel or a hit parameter" if "time_s" in held else "the hits' times"
        seen = f"Its columns are: {', '.join(headings[:12])[:200]}. {HOW_TO_CORRECT}"
        problems.append(f"no column is known to hold {wanted}. {seen}")
    if problems and any(NOT_DECODED in heading for heading in headings):
        problems[0] = f"{NOT_UTF8} As it is, {problems[0]}"
    sentences = [f"Units that the table does not give are guessed: {', '.join(guessed)}."] if guessed else []
    if unread := [heading[:40] for index, heading in enumerate(headings) if index not in chosen]:
        sentences.append(f"Columns left out: {', '.join(unread[:20])}{'…' * (len(unread) > 20)}.")
    return chosen, sentences, problems[0] if problems else ""


def _corrected(
    headings: tuple[str, ...], vocabulary: Vocabulary, corrections: Mapping[str, ColumnChoice]
) -> tuple[dict[int, ColumnChoice], list[str]]:
    chosen: dict[int, ColumnChoice] = {}
    problems = []
    plain_headings = [plain(heading) for heading in headings]
    for heading, choice in corrections.items():
        # The corrections serve all the tables of an import, so some may be for another.
        if plain(heading) not in plain_headings:
            continue
        index = headings.index(heading) if heading in headings else plain_headings.index(plain(heading))
        if choice.column and choice.column not in vocabulary.fields:
            problems.append(f'"{choice.column}" is not one of {", ".join(vocabulary.fields)}.')
        elif choice.column and choice.column in (other.column for other in chosen.values()):
            problems.append(f"two columns are set to {choice.column}. Leave one out.")
        else:
            chosen[index] = choice
    return chosen, problems


def _numbers(table: Table, index: int) -> list[float]:
    numbers = []
    for row in table.sample:
        with contextlib.suppress(ValueError, IndexError):
            numbers.append(table.notation.number(row[index])[0])
    return numbers


def _likely_unit(field: Field, numbers: list[float]) -> str:
    """AEwin's, unless the sizes show that the table is in SI units."""
    sizes = [abs(number) for number in numbers if number]
    if not sizes:
        return usual_unit(field)
    typical = median(sizes)
    if field.name == "time_s":
        # Counted from 1970, as loggers do.
        return next((unit for unit in ("s", "ms", "µs") if typical * field.units[unit] < 1e10), "ns")
    is_si = {
        "dB": typical < 1,
        "µs": typical < 0.1,
        "kHz": typical > 5000,
        "aJ": typical < 1e-6,
        "pVs": typical < 1e-3,
    }
    if is_si.get(usual_unit(field)):
        return next(unit for unit, size in field.units.items() if size == 1 and unit != "dB")
    return usual_unit(field)
