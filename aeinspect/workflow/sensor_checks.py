"""Periods of pencil-lead breaks: the check of each channel before and after, and the speed they give."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from aeinspect.locate.breaks import ChannelCheck, MeasuredSpeed, check_channels, speed_from_breaks
from aeinspect.locate.validation import check_on_tank
from aeinspect.survey.arrays import Mask
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import NO_CHANNEL, Hits
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS, channels, timeline_s
from aeinspect.workflow.state import HITS, Slot, State, derived
from aeinspect.workflow.tank_setup import TANK, required_tank, set_speed


class Stage(StrEnum):
    BEFORE = "before"
    AFTER = "after"
    SPEED = "speed"


@dataclass(frozen=True)
class CheckPeriod:
    """On its recording's clock. It is no part of the test's valid time."""

    recording: int
    start_s: float
    end_s: float
    stage: Stage


@dataclass(frozen=True)
class SensorChecks:
    periods: tuple[CheckPeriod, ...] = ()
    tolerance_db: float = 3.0


@dataclass(frozen=True)
class CheckResult:
    stage: Stage
    mean_db: float
    tolerance_db: float
    channels: tuple[ChannelCheck, ...]

    @property
    def failed_channels(self) -> tuple[int, ...]:
        return tuple(check.channel for check in self.channels if not check.passed)

    @property
    def summary(self) -> str:
        opening = f"Sensor check {self.stage} the test:"
        if math.isnan(self.mean_db):
            return f"{opening} the marked time holds no hit with an amplitude."
        limit = f"{self.tolerance_db:g} dB of the mean of {self.mean_db:.1f} dB"
        failures = [
            f"channel {check.channel} ({f'{check.deviation_db:+.1f} dB' if check.breaks else 'silent'})"
            for check in self.channels
            if not check.passed
        ]
        if failures:
            return f"{opening} not within {limit}: {', '.join(failures)}."
        return f"{opening} all {len(self.channels)} channels are within {limit}."


SENSOR_CHECKS: Slot[SensorChecks] = Slot("sensor_checks", SensorChecks, SensorChecks())
CHECK_TOPICS = (HITS, RECORDINGS, TANK, SENSOR_CHECKS)


def add_check_period(project: Project, period: CheckPeriod) -> None:
    with project.lock:
        recordings, checks = project.state.get(RECORDINGS), project.state.get(SENSOR_CHECKS)
        if not 0 <= period.recording < len(recordings):
            raise InputError("Open the recording that holds the pencil-lead breaks first.")
        if not -math.inf < period.start_s < period.end_s < math.inf:
            raise InputError("A period of pencil-lead breaks must end after it starts.")
        recording = recordings[period.recording]
        if period.start_s > recording.end_s or period.end_s < recording.start_s:
            raise InputError(
                f"{period.start_s:g} to {period.end_s:g} s lies outside {recording.name}, which runs from "
                f"{recording.start_s:g} to {recording.end_s:g} s."
            )
        marked = replace(checks, periods=(*checks.periods, period))
        project.edit("Mark pencil-lead breaks", {SENSOR_CHECKS: marked})


def remove_check_period(project: Project, period: CheckPeriod) -> None:
    with project.lock:
        checks = project.state.get(SENSOR_CHECKS)
        kept = tuple(each for each in checks.periods if each != period)
        project.edit("Unmark pencil-lead breaks", {SENSOR_CHECKS: replace(checks, periods=kept)})


def set_check_tolerance(project: Project, tolerance_db: float) -> None:
    if not 0 < tolerance_db <= 10:
        raise InputError(f"A tolerance of {tolerance_db:g} dB is not above 0 and within 10 dB.")
    with project.lock:
        checks = replace(project.state.get(SENSOR_CHECKS), tolerance_db=tolerance_db)
        project.edit("Set the sensor check's tolerance", {SENSOR_CHECKS: checks})


def is_during(state: State, periods: Sequence[CheckPeriod]) -> Mask:
    hits, inside = state.hits, np.zeros(len(state.hits), bool)
    for period in periods:
        during = (hits["time_s"] >= period.start_s) & (hits["time_s"] <= period.end_s)
        inside |= during & (hits["recording"] == period.recording)
    return inside


def _hits_in(state: State, periods: list[CheckPeriod]) -> Hits:
    """In time order, with their times on the timeline."""
    rows, time_s = np.flatnonzero(is_during(state, periods)), timeline_s(state)
    rows = rows[np.argsort(time_s[rows], kind="stable")]
    return Hits({**state.hits.take(rows).columns, "time_s": time_s[rows]})


@derived(*CHECK_TOPICS)
def check_results(state: State) -> tuple[CheckResult, ...]:
    """For before and after, where marked. The channels are the enabled sensors', or else all with hits."""
    checks, tank = state.get(SENSOR_CHECKS), state.get(TANK)
    results = []
    for stage in (Stage.BEFORE, Stage.AFTER):
        if periods := [period for period in checks.periods if period.stage == stage]:
            placed = [sensor.channel for sensor in tank.enabled_sensors] if tank else []
            checked = placed or [channel for channel in channels(state) if channel != NO_CHANNEL]
            mean_db, found = check_channels(_hits_in(state, periods), checked, checks.tolerance_db)
            results.append(CheckResult(stage, mean_db, checks.tolerance_db, tuple(found)))
    return tuple(results)


def measure_speed(
    state: State, period: CheckPeriod, x_m: float, y_m: float, height_m: float = 0.0
) -> MeasuredSpeed:
    """From breaks at one known place during the period. It changes nothing: see `use_measured_speed`."""
    tank = required_tank(state)
    check_on_tank("The place of the breaks", (x_m, y_m, height_m), tank.floor)
    return speed_from_breaks(_hits_in(state, [period]), tank, (x_m, y_m, height_m))


def use_measured_speed(project: Project, measured: MeasuredSpeed) -> None:
    set_speed(project, round(measured.speed_m_per_s, 1), measured.origin)
