"""aeinspect label: windows from a field log, or back to one."""

import argparse
from pathlib import Path

from aeinspect.survey.progress import Progress
from aeinspect.workflow.field_log import export_field_log, import_field_log
from aeinspect.workflow.labels import WINDOWS
from aeinspect.workflow.project import Project


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument(
        "log",
        type=Path,
        metavar="WINDOWS.csv",
        help="CSV or xlsx with start, end and label, and optionally recording, channels, note and meaning; "
        "times are seconds on the recording's clock, or clock times",
    )
    parser.add_argument(
        "--export",
        choices=("seconds", "clock"),
        help="write the project's windows to the table instead, with times in this form",
    )


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    with Project(arguments.project, read_only=bool(arguments.export)) as project:
        if arguments.export:
            export_field_log(project.state, arguments.log, clock_times=arguments.export == "clock")
            print(f"Windows written to {arguments.log}: {len(project.state.get(WINDOWS)):,}.")
        else:
            print(*import_field_log(project, arguments.log).sentences, sep="\n")
