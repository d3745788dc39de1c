"""What a user is told about a newly trained model, in sentences."""

from collections.abc import Iterable, Iterator

import numpy as np

from aeinspect.learn.classifier import CLASSIFIERS
from aeinspect.learn.decision import ABSENT
from aeinspect.learn.diagnosis import channel_features, confounded_classes
from aeinspect.learn.methods import Split
from aeinspect.learn.training import Outcome
from aeinspect.learn.validation import has_spare_windows
from aeinspect.survey.arrays import Ints
from aeinspect.survey.hits import HIT_PARAMETERS
from aeinspect.workflow.model_features import SHAPE
from aeinspect.workflow.training_task import Prepared

_MOST_NAMED = 6


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    if len(names) > _MOST_NAMED + 1:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _classes(prepared: Prepared, labels: Iterable[int]) -> str:
    return _listed(f'"{prepared.hits.classes[label].name}"' for label in labels)


def description(prepared: Prepared, outcome: Outcome) -> str:
    predictor, frame = outcome.learned.predictors[0], prepared.definition.frame
    titles = []
    for member in (each for each in predictor.members if not each.is_hardy):
        tuned = member.fitted.settings
        found = f" (C {tuned['c']:.3g}, gamma {tuned['gamma']:.3g})" if "gamma" in tuned else ""
        title = CLASSIFIERS[member.classifier].title
        titles.append((title if title[1].isupper() else title[0].lower() + title[1:]) + found)
    parameters = int((predictor.columns < len(HIT_PARAMETERS)).sum())
    counts = {
        f"{'envelope and band' if prepared.definition.domains == ('shape',) else 'waveform'} features": len(
            predictor.columns
        )
        - parameters,
        "hit parameters": parameters,
    }
    return (
        f"{'A blend of' if len(titles) > 1 else 'Classifier:'} {_listed(titles)}, on "
        + _listed(f"{count} {what}" for what, count in counts.items() if count)
        + (f", from waveforms of {frame.describe()}." if frame else ".")
        + " For other sensor mountings it also trained on altered copies of the waveforms."
        * predictor.members[-1].is_hardy
        + " The hits of one event are pooled." * outcome.learned.pools_events
    )


def data(prepared: Prepared) -> str:
    labelled = prepared.task.labelled
    projects = len(np.unique(labelled.projects))
    return (
        f"Trained on {len(labelled):,} hits of {labelled.class_count} classes from "
        f"{_listed(each.shown_name for each in prepared.recordings)}"
        f"{f', in {projects} projects' * (projects > 1)}."
    )


def cleaning(prepared: Prepared, outcome: Outcome) -> Iterator[str]:
    classes = prepared.task.labelled.classes
    mended = outcome.labels != classes
    if not mended.any():
        return
    aside = np.bincount(classes[mended], minlength=len(prepared.hits.classes))
    surest = int((outcome.labels[mended] == prepared.task.rule.corrosion).sum())
    yield (
        f"{aside.sum():,} hits in windows of other classes looked like corrosion. They were set aside and "
        f"not scored{f', and the {surest:,} surest were trained on as corrosion' * (surest > 0)}. "
        f"Counting them all under their window's label, the accuracy is {outcome.raw_accuracy:.1%}."
    )
    for hit_class, count, total in zip(prepared.hits.classes, aside, np.bincount(classes), strict=True):
        if count:
            yield f'Set aside from "{hit_class.name}": {count:,} of {total:,} hits ({count / total:.0%}).'


def confounded(prepared: Prepared, sources: Ints) -> Ints:
    return confounded_classes(prepared.task.labelled.classes, sources)


def warnings(prepared: Prepared, outcome: Outcome) -> Iterator[str]:
    task, labelled = prepared.task, prepared.task.labelled
    yield from prepared.notes
    yield from prepared.hits.advice
    if task.rule.corrosion == ABSENT:
        yield (
            "No corrosion was labelled, so the model can call corrosion only unknown, and may take it for "
            "another class. For a tank survey, label a quiet window as corrosion."
        )
    elif task.rule.leak == ABSENT:
        yield (
            "No leak was labelled, so the model cannot name one, and may take a leak for a noise that it "
            "resembles. To look for leaks, label a window of one or train with a project that has one."
        )
    if task.rule.corrosion != ABSENT and prepared.definition.domains != (SHAPE,):
        yield (
            "The model leans on frequencies and levels. With other sensors or mountings it can take "
            "corrosion for a noise, and the data may not show that."
        )
    for what, sources in (("recording", labelled.recordings), ("channel", labelled.stream.channels)):
        if len(labels := confounded(prepared, sources)):
            yield (
                f"Class and {what} are confounded: no other class shares a {what} with "
                f"{_classes(prepared, labels)}. The model may have learned the {what} and not the source."
            )
    if task.settings.split == Split.WINDOWS:
        windows = [labelled.windows[labelled.classes == label] for label in range(labelled.class_count)]
        if len(labels := np.flatnonzero([not has_spare_windows(own) for own in windows])):
            yield (
                f"With one main window each, {_classes(prepared, labels)} could be tested only on blocks of "
                "time from that window, which is an easier test. A second window of each gives a truer score."
            )
    if len(labels := np.setdiff1d(np.arange(labelled.class_count), outcome.held_out.labels)):
        yield f"No hits of {_classes(prepared, labels)} were held out, so the score says nothing of them."
    names, used = prepared.definition.names, outcome.learned.predictors[0].columns
    telling = channel_features(task.features[:, : len(names)], labelled.classes, labelled.stream.channels)
    if len(telling):
        in_use = np.isin(telling, used)
        yield (
            f"These features mainly identify the channel: {_listed(names[c] for c in telling)}. "
            + (
                f"The model uses {in_use.sum()} of them, so it may do worse with other sensors."
                if in_use.any()
                else "The model uses none of them."
            )
        )
