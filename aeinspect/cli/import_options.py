"""The flags that answer what the window would ask about a file."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from aeinspect.formats.options import SETTINGS, ColumnChoice, ImportOptions, RawLayout


def _column(text: str) -> tuple[str, ColumnChoice]:
    heading, equals, meaning = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError("write HEADING=COLUMN or HEADING=COLUMN:UNIT, such as Dur=duration_s:ms")
    column, _, unit = meaning.partition(":")
    return heading.strip(), ColumnChoice(column.strip(), unit.strip())


def add_import_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("for files that do not say (what is assumed otherwise is stated)")
    for option, setting in SETTINGS.items():
        group.add_argument(setting.flag, dest=option, type=float, metavar="N", help=setting.shown.heading)
    layouts = [layout.value for layout in RawLayout]
    group.add_argument("--layout", choices=layouts, help="raw waveforms: single hits or a continuous stream")
    group.add_argument("--sheet", help="the sheet of a workbook")
    group.add_argument(
        "--column",
        type=_column,
        action="append",
        default=[],
        metavar="HEADING=COLUMN[:UNIT]",
        help="what a table's column holds; HEADING= leaves it out",
    )


def import_options(arguments: Namespace) -> ImportOptions:
    numbers = {
        option: value / setting.shown.scale
        for option, setting in SETTINGS.items()
        if (value := getattr(arguments, option)) is not None
    }
    layout = RawLayout(arguments.layout) if arguments.layout else None
    return ImportOptions(layout=layout, sheet=arguments.sheet, columns=dict(arguments.column), **numbers)
