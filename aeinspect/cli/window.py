"""aeinspect with no command: the window."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aeinspect.survey.errors import InputError
from aeinspect.survey.progress import Progress


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PROJECT | RECORDING", help="what to open")


def run(arguments: Namespace, progress: Progress) -> None:
    for path in arguments.paths:
        if not path.exists():
            raise InputError("there is no such file or command. `aeinspect --help` lists the commands.", path)
    from aeinspect.ui.app import run_window

    run_window(arguments.paths)
