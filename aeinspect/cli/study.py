"""aeinspect study: compare methods on the labelled hits."""

import argparse
import json
from pathlib import Path

import msgspec

from aeinspect.learn.methods import Split
from aeinspect.learn.steps import steps
from aeinspect.survey.errors import InputError
from aeinspect.survey.output import require_suffix
from aeinspect.survey.progress import Progress
from aeinspect.workflow.labelled import class_keys
from aeinspect.workflow.project import Project
from aeinspect.workflow.studies import (
    FULL_SIZE,
    STUDIES,
    StudySettings,
    export_studies,
    run_study,
    study_problem,
)


def configure(parser: argparse.ArgumentParser) -> None:
    usual, add = StudySettings(), parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add(
        "studies", nargs="*", metavar="STUDY", help=f"{', '.join(STUDIES)}; default: all that the data allows"
    )
    add(
        "--out", type=Path, metavar="FILE", help="also write the tables and curves to this .csv or .xlsx file"
    )
    add("--json", action="store_true", help="print the results as JSON")
    add(
        "--full-size", action="store_true", help="as the papers: 10 repeats, and 20, 30, 40 and 50 iterations"
    )
    add("--repeats", type=int, metavar="N", help=f"default: {usual.repeats}")
    add(
        "--iterations",
        type=int,
        nargs="+",
        metavar="N",
        help=f"of each search (default: {usual.iterations[0]})",
    )
    add("--population", type=int, default=usual.population, metavar="N", help="default: %(default)s")
    add("--training-hits", type=int, default=usual.training_hits, metavar="N", help="default: %(default)s")
    add(
        "--split",
        choices=[Split.WINDOWS.value, Split.RANDOM.value],
        default=usual.split,
        help="what is held out",
    )
    add("--no-clean", action="store_true", help="do not set corrosion aside from noise windows")
    add(
        "--leave-out", nargs="+", action="extend", default=[], metavar="CLASS", help="leave these classes out"
    )
    add("--seed", type=int, default=usual.seed, help="the same seed gives the same scores")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    if arguments.out:
        require_suffix(arguments.out, ".csv", ".xlsx")
        if not arguments.out.parent.is_dir():
            raise InputError("its folder does not exist.", arguments.out)
    with Project(arguments.project) as project:
        size = FULL_SIZE if arguments.full_size else StudySettings()
        settings = StudySettings(
            size.repeats if arguments.repeats is None else arguments.repeats,
            tuple(arguments.iterations or size.iterations),
            arguments.population,
            arguments.training_hits,
            Split(arguments.split),
            not arguments.no_clean,
            arguments.seed,
            class_keys(project.state, arguments.leave_out),
        )
        named = [key.lower().replace("izer", "iser") for key in arguments.studies if key != "all"]
        problems = {key: study_problem(project.state, key, settings.left_out) for key in named or STUDIES}
        skipped = [problem for problem in problems.values() if problem]
        if skipped and (named or len(skipped) == len(problems)):
            raise InputError(skipped[0], arguments.project)
        keys = [key for key, problem in problems.items() if not problem]
        studies = {key: run_study(project, key, settings, step) for key, step in steps(keys, progress)}
    if arguments.json:
        print(json.dumps(msgspec.to_builtins(studies, enc_hook=lambda array: array.tolist()), indent=2))
    else:
        for study in studies.values():
            print(study.title, "=" * len(study.title), *study.findings, *study.notes, "", sep="\n")
            for table in study.tables:
                print(table.title, *table.lines(), "", sep="\n")
        for problem in skipped:
            print(problem)
    if arguments.out:
        export_studies(arguments.out, list(studies.values()))
