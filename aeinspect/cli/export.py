"""aeinspect export: hits, features, events or clusters as a table."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aeinspect.survey.progress import Progress
from aeinspect.workflow.export import TABLES, export_table
from aeinspect.workflow.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("output", type=Path, help="a .csv or .xlsx file")


def run(arguments: Namespace, progress: Progress) -> None:
    with Project(arguments.project) as project:
        rows = export_table(project, arguments.table, arguments.output, progress)
    print(f"Wrote {rows:,} rows to {arguments.output}.")
