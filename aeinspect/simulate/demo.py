"""The two scenarios that ship with the program: a finished survey, and one to follow as if live."""

from dataclasses import replace

from aeinspect.simulate.kinds import NOISES
from aeinspect.simulate.scenario import Patch, Period, Scenario, noise_run, ring_tank, sensor_check
from aeinspect.survey.tank import Fitting

TANK = replace(
    ring_tank(20.0, 8, height_m=1.0),
    temperature_c=20.0,
    speed_origin="known from the simulation",
    fittings=(Fitting("Inlet", "nozzle", 240), Fitting("Outlet", "nozzle", 180), Fitting("M1", "manway", 65)),
)
PATCHES = (Patch(-4.0, 3.5, 0.4, weight=2), Patch(5.0, 1.0, 0.3))
CHECK_S = 30.0


def _between_checks(name: str, seed: int, periods: list[Period]) -> Scenario:
    checks_s = (0.0, CHECK_S + sum(period.duration_s for period in periods))
    return Scenario(
        TANK,
        [Period(CHECK_S), *periods, Period(CHECK_S)],
        rates={"corrosion": 0.25, "stray": 0.1},
        seed=seed,
        patches=PATCHES,
        breaks=[each for start_s in checks_s for each in sensor_check(TANK, start_s + 3)],
        sensor_seed=1,
        name=name,
    )


def finished_survey() -> Scenario:
    """A labelled noise run, then 20 minutes in which friction, drips and a shower go unnoted."""
    rounds = noise_run([*NOISES, "drop-back"], repeats=4, window_s=15, rate=1.4, gap_s=1)
    training = [
        replace(period, duration_s=75) if period.label == "corrosion" else period for period in rounds
    ]
    survey = [
        Period(300),
        Period(240, {"friction": 0.7}),
        Period(300, {"drop-back": 0.15}),
        Period(60, {"rain": 0.8}),
        Period(300),
    ]
    return _between_checks("Simulated survey", 1, training + survey)


def live_survey() -> Scenario:
    """Ten minutes of the same tank, with noises to label as they come and a leak near the end."""
    periods = [
        Period(90),
        Period(60, {"friction": 2.0}),
        Period(90),
        Period(45, {"rain": 3.0}),
        Period(120, {"drop-back": 0.2}),
        Period(45, {"leak": 2.0}),
        Period(150),
    ]
    return _between_checks("Simulated live survey", 2, periods)


def sounding(scenario: Scenario, time_s: float) -> str:
    """What a technician beside the tank would know at this time."""
    if not CHECK_S <= time_s < scenario.duration_s - CHECK_S:
        return "Now: pencil-lead breaks."
    made = [
        name
        for start_s, end_s, period in scenario.schedule()
        if start_s <= time_s < end_s
        for name in period.rates
    ]
    return f"Now: {', '.join(made) or 'quiet, corrosion only'}."
