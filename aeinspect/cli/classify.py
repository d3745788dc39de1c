"""aeinspect classify: give every hit a class with a saved model."""

import argparse
from pathlib import Path

from aeinspect.survey.progress import Progress
from aeinspect.workflow.classifying import classification_summary, classify
from aeinspect.workflow.models import adopt_model, find_model, model_from
from aeinspect.workflow.project import Project


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument("--model", required=True, metavar="NAME")
    parser.add_argument(
        "--from", dest="source", type=Path, metavar="OTHER_PROJECT", help="copy the model from this project"
    )


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    model = model_from(arguments.source, arguments.model) if arguments.source else None
    with Project(arguments.project) as project:
        done = classify(project, model or find_model(project.state, arguments.model), progress)
        if model:
            adopt_model(project, model)
        print(classification_summary(project.state), *done.warnings, sep="\n")
