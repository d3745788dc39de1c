"""Following without a window: one thread stores hits and another classifies them."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

from aeinspect.survey.errors import Cancelled
from aeinspect.survey.progress import Progress
from aeinspect.workflow.classifying import CLASSIFICATION, classification_summary, classify_new
from aeinspect.workflow.feed import POLL_INTERVAL_S, Feed, FollowStatus, Phase
from aeinspect.workflow.locating import ensure_located, locating_summary
from aeinspect.workflow.models import Model, find_model
from aeinspect.workflow.project import Project


def _keep_classifying(project: Project, model: Model, done: Event) -> None:
    try:
        while not done.is_set():
            if not classify_new(project, model, Progress(cancelled=done)):
                done.wait(POLL_INTERVAL_S)
    except Cancelled:
        return


def follow_unattended(
    feed: Feed,
    model_name: str | None,
    idle_s: float | None,
    stop: Event,
    announce: Callable[[FollowStatus, FollowStatus], None],
    progress: Progress,
) -> list[str]:
    """Until the feed ends, `stop` is set or nothing is written for `idle_s`. Returns the closing summary.

    A model that turns out not to suit the data does not stop the storing: its error is raised at the end.
    """
    project, done, shown = feed.project, Event(), FollowStatus()
    model = find_model(project.state, model_name) if model_name else None
    with ThreadPoolExecutor(1) as pool:
        classifier = pool.submit(_keep_classifying, project, model, done) if model else None
        try:
            while not (stop.is_set() or feed.status.is_over):
                began = time.monotonic()
                feed.poll()
                if classifier and classifier.done():
                    warning = f"Hits are still stored, but not classified: {classifier.exception()}"
                    feed.status = replace(feed.status, warning=warning)
                announce(shown, shown := feed.status)
                if feed.status.phase == Phase.CATCHING_UP:
                    continue
                if idle_s is not None and began - feed.active_at >= idle_s:
                    break
                time.sleep(max(0.0, began + POLL_INTERVAL_S - time.monotonic()))
            lines = feed.finish(progress).lines
        finally:
            done.set()
    feed.require_read()
    if model and classifier and len(project.state.hits):
        classifier.result()
        while classify_new(project, model, progress, limit=len(project.state.hits)):
            pass
        result = project.state.get(CLASSIFICATION)
        lines += [classification_summary(project.state), *(result.warnings if result else ())]
    if len(project.state.hits) and ensure_located(project, progress):
        lines.append(locating_summary(project.state))
    return lines
