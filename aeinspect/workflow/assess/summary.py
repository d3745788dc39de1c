"""The first thing an analyst reads: the verdict, the findings and what is still missing."""

from dataclasses import dataclass

import numpy as np

from aeinspect.assess.fates import Fate
from aeinspect.assess.verdict import Validity
from aeinspect.survey.events import NO_EVENT
from aeinspect.survey.wording import count_of, share_text
from aeinspect.workflow.assess.assessment import ASSESSMENT_TOPICS, Assessment, assessment, sensor_checks_of
from aeinspect.workflow.assess.counting import counted
from aeinspect.workflow.assess.decisions import DECISIONS, Ruling, Subject
from aeinspect.workflow.assess.findings import clusters_text
from aeinspect.workflow.assess.review import MOST_DOUBTFUL_EVENTS, review_queue
from aeinspect.workflow.classifying import classifying_model, prediction_status
from aeinspect.workflow.filtering import FILTER
from aeinspect.workflow.locating import current_events
from aeinspect.workflow.models import MODELS, loss_sentence
from aeinspect.workflow.recordings import RECORDINGS, is_simulated
from aeinspect.workflow.state import State, derived

_CLUSTERS_NAMED = 3
_FEW_LOCATED = 0.3
_FILTERS = (Fate.TIME_LIMIT, Fate.CHANNEL_LIMIT, Fate.AMPLITUDE_LIMIT, Fate.FREQUENCY_LIMIT)


@dataclass(frozen=True)
class Missing:
    """`panel` is where in the window it is mended."""

    sentence: str
    panel: str


@dataclass(frozen=True)
class Summary:
    """`reasons` explain the validity, and like `findings` and `overrulings` are sentences.

    `concern` is how to colour the headline: a valid test that found something must not look like good news.
    """

    validity: Validity
    concern: Validity
    headline: str
    reasons: tuple[str, ...]
    findings: tuple[str, ...]
    overrulings: tuple[str, ...]
    missing: tuple[Missing, ...]


def unreviewed_text(state: State) -> str:
    queue = review_queue(state)
    waiting = [item.subject for item in queue if item.decision is None]
    counts = [(waiting.count(subject), str(subject)) for subject in (Subject.LEAK, Subject.CLUSTER)]
    is_cut = (
        sum(item.subject not in (Subject.LEAK, Subject.CLUSTER) for item in queue) >= MOST_DOUBTFUL_EVENTS
    )
    events = len(waiting) - sum(count for count, _ in counts)
    named = [count_of(count, noun) for count, noun in counts if count]
    if events:
        named.append(
            f"{events} of the most doubtful events" if is_cut else count_of(events, "doubtful event")
        )
    return ", ".join(named)


def _missing(state: State) -> list[Missing]:
    if not state.get(RECORDINGS):
        return [Missing("There is no recording yet. Open one, or follow one live.", "Recordings")]
    assessed, checked = assessment(state), sensor_checks_of(state)
    unmarked = " and ".join(stage for stage, failed in vars(checked).items() if failed is None)
    to_review = unreviewed_text(state)
    wanted = (
        (assessed.unlocated_reason, "Tank"),
        (unmarked and f"Mark the pencil-lead breaks {unmarked} the test.", "Sensor checks"),
        (prediction_status(state), "Models" if state.get(MODELS) else "Train a model"),
        (
            "" if assessed.profile else "A grade needs a profile of limits from the owner or the test house.",
            "Grade",
        ),
        (to_review and f"Still to review: {to_review}.", "Review"),
    )
    return [Missing(sentence, panel) for sentence, panel in wanted if sentence]


def _cautions(state: State) -> list[str]:
    """What changes the meaning of every figure."""
    cautions = []
    if limits := state.get(FILTER).describe():
        removed = np.isin(counted(state).hit_fate, _FILTERS).sum()
        cautions.append(
            f"A filter is on ({limits}). It takes {count_of(int(removed), 'more hit')} out of every figure."
        )
    events, kept = current_events(state), counted(state).hits
    if (
        events is not None
        and kept.any()
        and (share := np.mean(events.hit_event[kept] != NO_EVENT)) < _FEW_LOCATED
    ):
        cautions.append(
            f"The map shows only {share_text(share)} of the counted hits. The rest could not be located."
            if share
            else "None of the counted hits could be located, so the map shows nothing of them."
        )
    if (model := classifying_model(state)) and not model.is_safe:
        cautions.append(f"The model that removed noise may be hiding corrosion. {loss_sentence(model)}")
    return cautions


def _concern(assessed: Assessment, cautions: list[str]) -> Validity:
    grades = assessed.profile.grades if assessed.profile else ()
    if assessed.leaks.indications or assessed.grade.name in grades[-1:]:
        return Validity.NOT_VALID
    is_notable = cautions or assessed.clusters or assessed.grade.name in grades[1:]
    return (
        Validity.QUALIFIED
        if is_notable and assessed.verdict.validity == Validity.VALID
        else assessed.verdict.validity
    )


@derived(*ASSESSMENT_TOPICS)
def summary(state: State) -> Summary:
    assessed = assessment(state)
    leaks, clusters = assessed.leaks, assessed.clusters
    headline = [
        *(["Simulated data"] if is_simulated(state) else []),
        assessed.verdict.validity,
        *(["Hits filtered"] if state.get(FILTER).describe() else []),
        *([count_of(len(leaks.indications), "leak indication")] if leaks.indications else []),
        "Events not located" if assessed.unlocated_reason else clusters_text(clusters),
        f"Grade {assessed.grade.name}"
        if assessed.grade.located or assessed.grade.by_channel
        else "Not graded",
    ]
    cautions = _cautions(state)
    findings = [*cautions, assessed.activity_sentence]
    findings += [f"Cluster {cluster.number}: {cluster.sentence}" for cluster in clusters[:_CLUSTERS_NAMED]]
    if (more := len(clusters) - _CLUSTERS_NAMED) > 0:
        findings.append(f"The table of clusters has {more:,} more.")
    findings += [
        leaks.statement,
        *(f"Leak indication {leak.number}: {leak.sentence}" for leak in leaks.indications),
    ]
    findings += [assessed.grade.sentence, assessed.noise_sentence]
    overrulings = tuple(
        f"{each.subject.capitalize()} {each.ruling} ({each.who}, {each.when[:10]}). "
        f"{each.description} Note: {each.note}"
        for each in state.get(DECISIONS)
        if each.ruling != Ruling.ACCEPTED
    )
    return Summary(
        validity=assessed.verdict.validity,
        concern=_concern(assessed, cautions),
        headline=". ".join(headline) + ".",
        reasons=assessed.verdict.reasons,
        findings=tuple(findings),
        overrulings=overrulings,
        missing=tuple(_missing(state)),
    )
