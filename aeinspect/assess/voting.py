"""An event's class from the classes of its hits."""

from dataclasses import dataclass

import numpy as np

from aeinspect.assess.fates import tally
from aeinspect.survey.arrays import Floats, Ints, Mask
from aeinspect.survey.classes import LEAK, UNLABELLED, Classes, Meaning, has_meaning, with_special
from aeinspect.survey.events import NO_EVENT

# Calling corrosion noise hides it, so a bare majority is not enough.
NOISE_MAJORITY = 2 / 3


@dataclass(frozen=True)
class EventClasses:
    """`confidence` is the share of the hits that agree, each weighed by any model's confidence in it."""

    hit_class: Ints
    confidence: Floats


def is_leak(classes: Classes) -> Mask:
    """A look-up table by class index."""
    return np.array([hit_class.key == LEAK for hit_class in with_special(classes)])


def vote(
    hit_event: Ints, event_count: int, hit_class: Ints, confidence: Floats, vouched: Mask, classes: Classes
) -> EventClasses:
    """`vouched` hits were labelled one by one as a finding, and their event is never noise."""
    rows = np.flatnonzero(hit_event != NO_EVENT)
    event, count = hit_event[rows], len(with_special(classes))
    column = hit_class[rows] % count
    votes = tally(event, column, event_count, count)
    is_finding = has_meaning(classes, Meaning.FINDING)
    hits = votes.sum(axis=1)
    is_noise = votes[:, ~is_finding].sum(axis=1) >= NOISE_MAJORITY * hits - 1e-9
    is_noise[event[vouched[rows]]] = False

    # Ties go to a leak, then to the earlier class. Unlabelled hits decide only where no other finding votes.
    scores = np.where(votes > 0, 2 * votes + is_leak(classes), 0)
    scores[:, UNLABELLED] = np.minimum(scores[:, UNLABELLED], 1)
    scores[is_noise[:, None] == is_finding] = -1
    winner = scores.argmax(axis=1)
    support = np.nan_to_num(confidence[rows], nan=1.0) * (column == winner[event])
    agreement = np.bincount(event, support, event_count) / np.maximum(hits, 1)
    winner = np.where(winner >= len(classes), winner - count, winner).astype(np.int16)
    return EventClasses(winner, np.where(winner == UNLABELLED, np.nan, agreement).astype(np.float32))
