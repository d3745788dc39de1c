"""Grades from limits that the user supplies. No limits are public, so none are built in."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

from aeinspect.survey.errors import InputError
from aeinspect.survey.wording import rate_text

NOT_GRADED = "not graded"
USUAL_CIRCLE_SHARE = 0.1
CIRCLE_SHARES = (0.01, 0.5)


@dataclass(frozen=True)
class GradeProfile:
    """`grades` run from best to worst, and a rate at or above the nth limit is worse than the nth grade.

    `located_limits` are events per valid hour in the busiest circle whose diameter is `circle_share` of the
    floor's. `channel_limits` are hits per valid hour on the busiest channel. Either may be empty.
    """

    name: str
    grades: tuple[str, ...]
    located_limits: tuple[float, ...] = ()
    channel_limits: tuple[float, ...] = ()
    circle_share: float = USUAL_CIRCLE_SHARE
    source: str = ""

    def grade_of(self, rate: float, limits: tuple[float, ...]) -> str:
        """Empty where the rate or the limits are missing."""
        return self.grades[bisect_right(limits, rate)] if limits and not math.isnan(rate) else ""


@dataclass(frozen=True)
class Grade:
    """`name` is the worse of `located` and `by_channel`, which are empty if not graded, or is NOT_GRADED."""

    name: str
    sentence: str
    located: str = ""
    by_channel: str = ""


def check_circle_share(share: float) -> None:
    low, high = CIRCLE_SHARES
    if not low <= share <= high:
        raise InputError(f"A circle's size must be from {low:.0%} to {high:.0%} of the floor's diameter.")


def check_profile(profile: GradeProfile) -> None:
    names = [grade.strip() for grade in profile.grades]
    if not profile.name.strip():
        raise InputError("A grade profile needs a name, which the report quotes.")
    if len(names) < 2 or len(set(names)) < len(names) or not all(names):
        raise InputError("A grade profile needs two or more grades, each with its own name.")
    if not profile.located_limits and not profile.channel_limits:
        raise InputError("A grade profile needs limits for located events, for channels, or for both.")
    for scheme, limits in (("located-event", profile.located_limits), ("channel", profile.channel_limits)):
        if limits and len(limits) != len(names) - 1:
            raise InputError(f"{len(names)} grades need {len(names) - 1} {scheme} limits, not {len(limits)}.")
        if not all(low < high for low, high in pairwise((0, *limits, math.inf))):
            raise InputError(f"The {scheme} limits must be above zero and rise from each to the next.")
    check_circle_share(profile.circle_share)


def grade(profile: GradeProfile | None, circle_per_hour: float, channel_per_hour: float) -> Grade:
    """A rate that is not known is NaN."""
    if profile is None:
        return Grade(NOT_GRADED, "Not graded: no profile of limits has been supplied.")
    located = profile.grade_of(circle_per_hour, profile.located_limits)
    by_channel = profile.grade_of(channel_per_hour, profile.channel_limits)
    if not located and not by_channel:
        lacking = "valid time" if math.isnan(channel_per_hour) else "located events"
        return Grade(NOT_GRADED, f'Not graded: the profile "{profile.name}" needs {lacking}.')
    grounds = []
    if located:
        grounds.append(
            f"{rate_text(circle_per_hour)} events per valid hour in the busiest circle give {located}"
        )
    if by_channel:
        grounds.append(
            f"{rate_text(channel_per_hour)} hits per valid hour on the busiest channel give {by_channel}"
        )
    worse = max(filter(None, (located, by_channel)), key=profile.grades.index)
    scale = f"from {profile.grades[0]}, the best, to {profile.grades[-1]}"
    sentence = f'Grade {worse} by the profile "{profile.name}", which runs {scale}: {" and ".join(grounds)}.'
    if profile.located_limits and not located:
        sentence += " Its limits for located events could not be applied."
    return Grade(worse, sentence, located, by_channel)
