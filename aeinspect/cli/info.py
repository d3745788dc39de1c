"""aeinspect info: what a project holds."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from aeinspect.survey.progress import Progress
from aeinspect.workflow.overview import overview
from aeinspect.workflow.project import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument("--json", action="store_true", help="print JSON alone")


def run(arguments: Namespace, progress: Progress) -> None:
    with Project(arguments.project, read_only=True) as project:
        facts = overview(project.state)
    if arguments.json:
        print(json.dumps(facts))
        return
    recordings = facts.pop("recordings")
    if facts.pop("simulated"):
        print("This project holds simulated data.")
    for name, value in facts.items():
        if isinstance(value, dict):
            value = [f"{count:,} {hit_class}" for hit_class, count in value.items()]
        text = (
            ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else f"{value:,}"
        )
        print(f"{name.capitalize()}: {text or 'none'}")
    for number, recording in enumerate(recordings, 1):
        print(
            f"Recording {number}: {recording['name']}, {recording['hits']:,} hits",
            *recording["details"],
            sep="\n  ",
        )
