"""A progress bar on standard error, where that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from aeinspect.survey.progress import Progress


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    if sys.stderr is None or not sys.stderr.isatty():
        yield Progress()
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=1.0, delay=0.5, leave=False, miniters=0, bar_format=layout) as bar:

        def report(fraction: float, text: str) -> None:
            if text:
                bar.set_description_str(text, refresh=False)
            bar.update(fraction - bar.n)

        yield Progress(report)
