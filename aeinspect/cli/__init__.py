"""The commands. Each is a module here with `configure(parser)` and `run(arguments, progress)`."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from aeinspect.cli.terminal import terminal_progress
from aeinspect.survey.errors import InputError, describe
from aeinspect.survey.version import VERSION

# Command: its module, which is imported only when it runs, and its summary.
COMMANDS = {
    "demo": ("demo", "open a simulated survey, or save one"),
    "import": ("importing", "create or extend a project from files or folders"),
    "info": ("info", "say what a project holds"),
    "label": ("label", "label hits from a table of time windows"),
    "train": ("train", "train a classifier on the labelled hits"),
    "classify": ("classify", "classify every hit with a saved model"),
    "study": ("study", "compare methods on the labelled hits"),
    "tank": ("tank", "set up the tank and its sensors"),
    "locate": ("locate", "build events and find their positions"),
    "follow": ("follow", "read a recording while it is being written"),
    "export": ("export", "write hits, features, events or clusters as a table"),
    "report": ("report", "write the client's report as a PDF"),
    "self-test": ("self_test", "check that this installation works"),
}


def _parser_for(words: list[str]) -> tuple[str, argparse.ArgumentParser, list[str]]:
    if words and words[0] in COMMANDS:
        module, summary = COMMANDS[words[0]]
        return module, argparse.ArgumentParser(f"aeinspect {words[0]}", description=summary), words[1:]
    parser = argparse.ArgumentParser(
        "aeinspect",
        description="Acoustic emission inspection of storage-tank floors. With no command, opens the window.",
        epilog="commands (each takes --help):\n"
        + "\n".join(f"  {name:<11}{summary}" for name, (_, summary) in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"aeinspect {VERSION}")
    return "window", parser, words


def main(argv: Sequence[str] | None = None) -> int:
    # Our own threads fill the cores, and OpenBLAS's would only spin beside them. It reads this on loading.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Windows gives a pipe its own code page, in which many names cannot be written.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    module, parser, words = _parser_for(list(sys.argv[1:] if argv is None else argv))
    try:
        command = importlib.import_module(f"aeinspect.cli.{module}")
        command.configure(parser)
        arguments = parser.parse_args(words)
        with terminal_progress() as progress:
            command.run(arguments, progress)
    except (InputError, OSError) as error:
        print(f"aeinspect: {describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("aeinspect: stopped.", file=sys.stderr)
        return 130
    return 0
