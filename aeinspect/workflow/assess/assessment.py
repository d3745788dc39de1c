"""The whole assessment of a survey in one value, for the window, the report and the commands."""

import math
from dataclasses import dataclass

import numpy as np

from aeinspect.assess.density import Circle
from aeinspect.assess.fates import LOCATING_HITS, LedgerLine
from aeinspect.assess.grading import NOT_GRADED, Grade, GradeProfile, grade
from aeinspect.assess.health import ChannelHealth, channel_health
from aeinspect.assess.valid_time import LostPeriod, per_hour
from aeinspect.assess.verdict import Checked, Validity, Verdict, judge
from aeinspect.locate.products import borrowed_speed_note
from aeinspect.survey.classes import UNLABELLED
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.wording import count_of, minutes_text, rate_text
from aeinspect.workflow.assess.by_channel import ChannelActivity, busiest_channel, channel_activity
from aeinspect.workflow.assess.counting import counted
from aeinspect.workflow.assess.findings import (
    FINDING_TOPICS,
    Cluster,
    clusters,
    clusters_text,
    left_over_sentences,
    reference_circle,
)
from aeinspect.workflow.assess.leaks import LEAK_TOPICS, Leaks, leaks
from aeinspect.workflow.assess.settings import ASSESS_SETTINGS, GRADE_PROFILE
from aeinspect.workflow.assess.timing import (
    TIME_TOPICS,
    acquisition_of,
    heard_on,
    valid_time,
    watched_channels,
)
from aeinspect.workflow.labels import predicted
from aeinspect.workflow.locating import current_events, ensure_located, fitting_speed_m_per_s, stale_reason
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS, offsets_s, timeline_s
from aeinspect.workflow.sensor_checks import Stage, check_results
from aeinspect.workflow.state import State, derived
from aeinspect.workflow.tank_setup import TANK

ASSESSMENT_TOPICS = (*FINDING_TOPICS, *LEAK_TOPICS)
_SPEED_MISFIT = 0.05
_NOTABLE_SHARE = 0.02


@dataclass(frozen=True)
class Assessment:
    """Rates are per valid hour, NaN where not known. `unlocated_reason` says why events are lacking."""

    verdict: Verdict
    grade: Grade
    profile: GradeProfile | None
    recorded_s: float
    valid_s: float
    planned_s: float
    lost_periods: tuple[LostPeriod, ...]
    ledger: tuple[LedgerLine, ...]
    unlocated_reason: str
    raw_events: int
    counted_events: int
    counted_hits: int
    events_per_hour: float
    busiest_circle: Circle | None
    circle_per_hour: float
    clusters: tuple[Cluster, ...]
    channels: tuple[ChannelActivity, ...]
    health: tuple[ChannelHealth, ...]
    leaks: Leaks
    activity_sentence: str
    noise_sentence: str


def sensor_checks_of(state: State) -> Checked:
    failed = {result.stage: result.failed_channels for result in check_results(state)}
    return Checked(failed.get(Stage.BEFORE), failed.get(Stage.AFTER))


@derived(*TIME_TOPICS)
def survey_health(state: State) -> tuple[ChannelHealth, ...]:
    """Over all the valid time."""
    time = valid_time(state)
    rows = np.flatnonzero(time.is_valid[time.piece_at(timeline_s(state))])
    heard, _ = heard_on(
        state, watched_channels(state), rows, time.elapsed_s(timeline_s(state)[rows]), time.valid_s
    )
    return channel_health(heard, acquisition_of(state), ongoing=False)


def graded_rates(state: State) -> tuple[float, float]:
    """Events per valid hour in the busiest circle, and hits on the busiest channel."""
    circle, channel = reference_circle(state), busiest_channel(state)
    return (
        per_hour(circle.events, counted(state).valid_s) if circle else math.nan,
        channel.hits_per_hour if channel else math.nan,
    )


def _diluting(state: State) -> list[str]:
    """Recordings whose valid time lowers the rates of located events, though they could give none."""
    if not counted(state).raw.any():
        return []
    time, recordings = valid_time(state), state.get(RECORDINGS)
    return [
        f"{each.name} has under three channels, so its time makes the floor look quieter. Exclude it."
        for each, offset_s in zip(recordings, offsets_s(state).tolist(), strict=True)
        if len(each.acquisition.channels) < LOCATING_HITS
        and time.seconds(time.is_valid, (each.start_s + offset_s, each.end_s + offset_s))
        > _NOTABLE_SHARE * time.valid_s
    ]


def _speed_doubts(state: State) -> list[str]:
    if not (tank := state.get(TANK)) or not counted(state).raw.any():
        return []
    if (speed := fitting_speed_m_per_s(state)) and abs(speed / tank.speed_m_per_s - 1) > _SPEED_MISFIT:
        return [
            f"The arrivals fit a {'higher' if speed > tank.speed_m_per_s else 'lower'} speed than the stated "
            f"{tank.speed_m_per_s:,g} m/s, so positions are in doubt. A nearer one is {speed:,.0f} m/s."
        ]
    return [doubt] if (doubt := borrowed_speed_note(tank)) else []


def _activity_sentence(state: State) -> str:
    counts, channel = counted(state), busiest_channel(state)
    if channel is None or not counts.valid_s:
        return "There is no valid time to give a rate from." if len(state.hits) else "No hits were recorded."
    time = f"in {minutes_text(counts.valid_s)} of valid time"
    if current_events(state) is None:
        busiest = f"channel {channel.channel} is the busiest, with {rate_text(channel.hits_per_hour)} an hour"
        return f"{count_of(int(counts.hits.sum()), 'hit')} counted {time}, none located; {busiest}."
    events, found = int(counts.events.sum()), clusters(state)
    rate = rate_text(per_hour(events, counts.valid_s))
    left_over = left_over_sentences(state)
    gathered = clusters_text(found) if found or left_over else "no concentration beyond chance"
    return " ".join(
        [f"{count_of(events, 'event')} counted {time}: {rate} an hour, with {gathered}.", *left_over]
    )


def _noise_sentence(state: State) -> str:
    unseen = int(np.count_nonzero(predicted(state) == UNLABELLED))
    if unseen == len(state.hits):
        return "No model has classified the hits, so only noise that was labelled is removed."
    rest = f" It has not classified {count_of(unseen, 'hit')}, which count unless labelled." if unseen else ""
    return f"A model removed what it classed as noise. What it does not recognise is counted.{rest}"


@derived(*ASSESSMENT_TOPICS)
def assessment(state: State) -> Assessment:
    """From the events as they stand: `assess` locates first if they are stale."""
    time, counts, profile = valid_time(state), counted(state), state.get(GRADE_PROFILE)
    planned_s, rates = 60 * state.get(ASSESS_SETTINGS).planned_minutes, graded_rates(state)
    verdict = judge(time.valid_s, planned_s, survey_health(state), sensor_checks_of(state))
    timeless = [
        f"{each.name} gives no times, so its rates mean nothing."
        for each in state.get(RECORDINGS)
        if each.made_up_times
    ]
    verdict = Verdict(
        (*timeless, *_diluting(state), *verdict.faults), (*_speed_doubts(state), *verdict.reservations)
    )
    graded = grade(profile, *rates)
    if profile and verdict.validity == Validity.NOT_VALID:
        graded = Grade(NOT_GRADED, "Not graded: the test is not valid.")
    events = int(counts.events.sum())
    return Assessment(
        verdict=verdict,
        grade=graded,
        profile=profile,
        recorded_s=time.recorded_s,
        valid_s=time.valid_s,
        planned_s=planned_s,
        lost_periods=time.lost,
        ledger=counts.ledger,
        unlocated_reason=stale_reason(state),
        raw_events=int(counts.raw.sum()),
        counted_events=events,
        counted_hits=int(counts.hits.sum()),
        events_per_hour=math.nan if current_events(state) is None else per_hour(events, time.valid_s),
        busiest_circle=reference_circle(state),
        circle_per_hour=rates[0],
        clusters=clusters(state),
        channels=channel_activity(state),
        health=survey_health(state),
        leaks=leaks(state),
        activity_sentence=_activity_sentence(state),
        noise_sentence=_noise_sentence(state),
    )


def assess(project: Project, progress: Progress = SILENT) -> Assessment:
    ensure_located(project, progress.part(0, 0.8, "Locating"))
    state = project.state
    for stage in progress.part(0.8, 1, "Assessing").over((counted, clusters, leaks, survey_health)):
        stage(state)
    return assessment(state)
