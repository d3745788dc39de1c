"""aeinspect report: the client's report as a PDF."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from aeinspect.report.document import read_logo, write_report
from aeinspect.report.headless import ensure_application
from aeinspect.survey.progress import Progress
from aeinspect.workflow.assess.settings import read_profile, set_profile
from aeinspect.workflow.project import Project
from aeinspect.workflow.report_details import REPORT_DETAILS, TEXT_FIELDS, Paper


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument("output", type=Path, metavar="OUT.pdf")
    parser.add_argument(
        "--profile", type=Path, metavar="PROFILE.json", help="grade by these limits from now on"
    )
    details = parser.add_argument_group("details, for this PDF in place of the project's own")
    details.add_argument("--paper", type=str.capitalize, choices=[str(each) for each in Paper])
    details.add_argument("--logo", type=Path, metavar="PICTURE")
    for field in TEXT_FIELDS:
        details.add_argument(f"--{field}", metavar="TEXT")


def run(arguments: Namespace, progress: Progress) -> None:
    ensure_application()
    given: dict[str, Any] = {
        field: text for field in TEXT_FIELDS if (text := getattr(arguments, field)) is not None
    }
    if arguments.paper:
        given["paper"] = Paper(arguments.paper)
    if arguments.logo:
        given["logo"] = read_logo(arguments.logo)
    with Project(arguments.project) as project:
        if arguments.profile:
            set_profile(project, read_profile(arguments.profile))
        details = replace(project.state.get(REPORT_DETAILS), **given)
        pages = write_report(project, arguments.output, details, progress)
    print(f"Wrote {pages} pages to {arguments.output}.")
