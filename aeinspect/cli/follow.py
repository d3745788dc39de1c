"""aeinspect follow: store, classify and locate a recording while it is being written."""

import contextlib
import signal
import sys
import threading
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from pathlib import Path

from aeinspect.cli.import_options import add_import_options, import_options
from aeinspect.survey.progress import Progress
from aeinspect.workflow.feed import Feed, FollowStatus, Phase
from aeinspect.workflow.following import Follower
from aeinspect.workflow.project import Project
from aeinspect.workflow.replay import replay_files
from aeinspect.workflow.unattended import follow_unattended


def _seconds(text: str) -> float:
    if not float(text) >= 0:
        raise ArgumentTypeError("the time must be 0 or more")
    return float(text)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="it is created if need be")
    parser.add_argument(
        "path", type=Path, metavar="PATH", help="the file or folder that the instrument writes"
    )
    parser.add_argument("--model", metavar="NAME", help="classify the hits with this model of the project")
    parser.add_argument(
        "--until-idle",
        type=_seconds,
        metavar="SECONDS",
        help="stop once nothing has been written for this long (otherwise, on Ctrl+C)",
    )
    parser.add_argument(
        "--replay", type=float, metavar="SPEED", help="play a finished recording, at 1 to 100"
    )
    add_import_options(parser)


@contextlib.contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """The first Ctrl+C ends following in good order, and a second ends the program at once."""
    stop = threading.Event()

    def request(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, request) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _announce(before: FollowStatus, now: FollowStatus) -> None:
    if now.message != before.message and now.phase != Phase.CATCHING_UP:
        print(now.message, flush=True)
    if now.warning != before.warning:
        print(f"aeinspect: {now.warning}", file=sys.stderr)


def run(arguments: Namespace, progress: Progress) -> None:
    options = import_options(arguments)
    with Project.opened_or_created(arguments.project) as project, _stop_requests() as stop:
        feed: Feed = (
            Follower(project, arguments.path, options)
            if arguments.replay is None
            else replay_files(project, [arguments.path], arguments.replay, options)
        )
        idle_s = arguments.until_idle if arguments.replay is None else None
        print(*follow_unattended(feed, arguments.model, idle_s, stop, _announce, progress), sep="\n")
