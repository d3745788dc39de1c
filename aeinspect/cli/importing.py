"""aeinspect import"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aeinspect.cli.import_options import add_import_options, import_options
from aeinspect.survey.progress import Progress
from aeinspect.workflow.importing import import_paths
from aeinspect.workflow.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, help="the project file (*.h5), which is created if need be")
    parser.add_argument("paths", type=Path, nargs="+", metavar="path", help="a recording or a folder")
    add_import_options(parser)


def run(arguments: Namespace, progress: Progress) -> None:
    with Project.opened_or_created(arguments.project) as project:
        summary = import_paths(project, arguments.paths, import_options(arguments), progress)
    print(summary.text)
