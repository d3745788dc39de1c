"""aeinspect locate: events and their positions."""

import argparse
from pathlib import Path

from aeinspect.survey.progress import Progress
from aeinspect.workflow.locating import LocateSettings, locate, locating_summary, set_locate_settings
from aeinspect.workflow.project import Project
from aeinspect.workflow.tank_setup import setup_notes


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument(
        "--repick",
        action=argparse.BooleanOptionalAction,
        help="take arrivals from the waveforms' onsets, not the threshold crossings; the project remembers",
    )


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    with Project(arguments.project) as project:
        project.require_writable()
        if arguments.repick is not None:
            set_locate_settings(project, LocateSettings(repick=arguments.repick))
        locate(project, progress)
        print(locating_summary(project.state), *setup_notes(project.state), sep="\n")
