"""The first thing an analyst reads: the verdict, the findings and what is still missing."""

from dataclasses import dataclass

from aeinspect.assess.verdict import Validity
from aeinspect.assess.wording import count_of
from aeinspect.workflow.assess.assessment import ASSESSMENT_TOPICS, assessment, sensor_checks_of
from aeinspect.workflow.assess.decisions import DECISIONS, Ruling, Subject
from aeinspect.workflow.assess.findings import clusters_text
from aeinspect.workflow.assess.review import review_queue
from aeinspect.workflow.classifying import prediction_status
from aeinspect.workflow.recordings import RECORDINGS, is_simulated
from aeinspect.workflow.state import State, derived

_CLUSTERS_NAMED = 3


@dataclass(frozen=True)
class Missing:
    """`workspace` is where it is mended: Set up, Train, Floor or Report."""

    sentence: str
    workspace: str


@dataclass(frozen=True)
class Summary:
    """`reasons` explain the validity, and like `findings` and `overrulings` are sentences.

    `concern` is how to colour the headline: a valid test that found a leak must not look like good news.
    """

    validity: Validity
    concern: Validity
    headline: str
    reasons: tuple[str, ...]
    findings: tuple[str, ...]
    overrulings: tuple[str, ...]
    missing: tuple[Missing, ...]


def _missing(state: State) -> list[Missing]:
    if not state.get(RECORDINGS):
        return [Missing("There is no recording yet. Open one, or follow one live.", "Set up")]
    assessed, checked = assessment(state), sensor_checks_of(state)
    unmarked = " and ".join(stage for stage, failed in vars(checked).items() if failed is None)
    waiting = [item.subject for item in review_queue(state) if item.decision is None]
    counts = [(waiting.count(subject), str(subject)) for subject in (Subject.LEAK, Subject.CLUSTER)]
    counts.append((len(waiting) - sum(count for count, _ in counts), "doubtful event"))
    to_review = ", ".join(count_of(count, noun) for count, noun in counts if count)
    wanted = (
        (assessed.unlocated_reason, "Set up"),
        (unmarked and f"Mark the pencil-lead breaks {unmarked} the test.", "Set up"),
        (prediction_status(state), "Train"),
        (
            "" if assessed.profile else "A grade needs a profile of limits from the owner or the test house.",
            "Floor",
        ),
        (to_review and f"Still to review: {to_review}.", "Report"),
    )
    return [Missing(sentence, workspace) for sentence, workspace in wanted if sentence]


@derived(*ASSESSMENT_TOPICS)
def summary(state: State) -> Summary:
    assessed = assessment(state)
    leaks, clusters = assessed.leaks, assessed.clusters
    headline = [
        *(["Simulated data"] if is_simulated(state) else []),
        assessed.verdict.validity,
        *([count_of(len(leaks.indications), "leak indication")] if leaks.indications else []),
        "Events not located" if assessed.unlocated_reason else clusters_text(clusters),
        f"Grade {assessed.grade.name}"
        if assessed.grade.located or assessed.grade.by_channel
        else "Not graded",
    ]
    findings = [assessed.activity_sentence]
    findings += [f"Cluster {cluster.number}: {cluster.sentence}" for cluster in clusters[:_CLUSTERS_NAMED]]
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
        concern=Validity.NOT_VALID if leaks.indications else assessed.verdict.validity,
        headline=". ".join(headline) + ".",
        reasons=assessed.verdict.reasons,
        findings=tuple(findings),
        overrulings=overrulings,
        missing=tuple(_missing(state)),
    )
