"""aeinspect demo [--save PROJECT]"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aeinspect.survey.progress import Progress
from aeinspect.workflow.demo import save_demo


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--save", type=Path, metavar="PROJECT", help="write the simulated survey here and open no window"
    )


def run(arguments: Namespace, progress: Progress) -> None:
    if arguments.save is None:
        from aeinspect.ui.app import run_window

        run_window(demo=True)
        return
    save_demo(arguments.save, progress)
    print(f"Saved a simulated survey as {arguments.save}.")
