"""Turning trials into the tables, curves and sentences that the studies share."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.special import stdtrit

from aeinspect.learn.trials import FALSE_POSITIVE_RATES, Trial
from aeinspect.workflow.study_results import Cell, Chart, Curve, Estimate, StudyTable

BALANCED = "Balanced accuracy (%)"
SCORE_HEADINGS = ("Accuracy (%)", "Precision (%)", "Recall (%)", "F1 (%)")
TIMED_HEADINGS = (*SCORE_HEADINGS, "Training time (s)")
# Each rival's trials, one a repeat, by its name.
Rivals = Mapping[str, Sequence[Trial]]


def balanced(trials: Sequence[Trial]) -> list[float]:
    return [100 * trial.scores.balanced_accuracy for trial in trials]


def score_cells(trials: Sequence[Trial]) -> tuple[Cell, ...]:
    scores = [trial.scores for trial in trials]
    shares = [(each.accuracy, each.precision.mean(), each.recall.mean(), each.f1.mean()) for each in scores]
    return tuple(Estimate.of(column) for column in 100 * np.transpose(shares))


def timed_cells(trials: Sequence[Trial]) -> tuple[Cell, ...]:
    return *score_cells(trials), Estimate.of([trial.training_s for trial in trials], 3)


def score_table(title: str, heading: str, rivals: Rivals) -> StudyTable:
    rows = tuple((name, *timed_cells(trials)) for name, trials in rivals.items())
    return StudyTable(title, (heading, *TIMED_HEADINGS), rows)


def balanced_row(name: Cell, columns: Iterable[Sequence[Trial]]) -> tuple[Cell, ...]:
    return name, *(Estimate.of(balanced(trials)) for trials in columns)


def accuracy_curve(name: str, trials_by_x: Mapping[int, Sequence[Trial]]) -> Curve:
    return Curve.of(name, list(trials_by_x), np.transpose([balanced(each) for each in trials_by_x.values()]))


def roc_figures(rivals: Rivals, class_names: Sequence[str]) -> tuple[StudyTable, list[Chart]]:
    rows: list[tuple[Cell, ...]] = []
    charts = []
    for label, class_name in enumerate(class_names):
        areas, curves = [], []
        for name, trials in rivals.items():
            found, area = zip(*(trial.roc(label) for trial in trials), strict=True)
            areas.append(Estimate.of(area, 3))
            curves.append(Curve.of(f"{name}, AUC {areas[-1].mean:.3f}", FALSE_POSITIVE_RATES, found))
        rows.append((class_name, *areas))
        charts.append(
            Chart(f"ROC of {class_name}", "False positive rate", "True positive rate", tuple(curves))
        )
    return StudyTable("Area under the ROC curve (AUC)", ("Class", *rivals), tuple(rows)), charts


def verdict(opening: str, rivals: Rivals, favourite: str) -> str:
    """Who did best, where the papers' choice came, and whether the gap stands out from the scatter."""
    values = {name: np.array(balanced(trials)) for name, trials in rivals.items()}
    best, *others = sorted(values, key=lambda name: (-values[name].mean(), name != favourite))
    compared = others[0] if best == favourite else favourite
    place = 1 + sum(each.mean() > values[compared].mean() for each in values.values())
    gap, repeats = Estimate.of(values[best] - values[compared]), len(values[best])
    if not gap.mean:
        judgement = "They tie."
    elif gap.deviation is None:
        judgement = "One repeat cannot show whether the gap is more than chance."
    elif gap.mean > gap.deviation * max(1, stdtrit(repeats - 1, 0.975) / repeats**0.5):
        judgement = "The gap stands out from its scatter between repeats."
    else:
        judgement = "The gap could be chance, so neither is clearly better."
    named = {name: f"{name}, the published choice," if name == favourite else name for name in values}
    return (
        f"{opening}, {named[best]} comes first with {Estimate.of(values[best])}% balanced accuracy, and "
        f"{named[compared]} is number {place} of {len(values)} with {Estimate.of(values[compared])}%. "
        + judgement
    )
