"""What is to be simulated: a tank, an instrument, and a schedule of what happens when."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from aeinspect.simulate.kinds import REFERENCE_BAND_HZ
from aeinspect.survey.tank import Floor, Role, Sensor, Tank, ring

WATER_M_PER_S = 1482.0


@dataclass(frozen=True)
class Instrument:
    """`noise_db` is the RMS of the background. After a hit, its channel is deaf for `hdt_s` plus `hlt_s`."""

    sample_rate_hz: float = 500e3
    samples: int = 4096
    pretrigger_s: float = 256e-6
    band_hz: tuple[float, float] = REFERENCE_BAND_HZ
    threshold_db: float = 32.0
    noise_db: float = 14.0
    preamp_gain_db: int = 46
    pdt_s: float = 1e-3
    hdt_s: float = 2e-3
    hlt_s: float = 20e-3

    @property
    def volts_per_count(self) -> float:
        return 10 / 32768 / 10 ** (self.preamp_gain_db / 20)

    @property
    def full_scale_db(self) -> float:
        return 140.0 - self.preamp_gain_db

    @property
    def pretrigger_samples(self) -> int:
        return round(self.pretrigger_s * self.sample_rate_hz)

    @property
    def pitch(self) -> float:
        """A higher band picks out the faster part of every sound, by this factor."""
        return (self.band_hz[0] * self.band_hz[1] / (REFERENCE_BAND_HZ[0] * REFERENCE_BAND_HZ[1])) ** 0.5


IN_TANK_DETECTOR = Instrument(3e6, 8192, 100e-6, (100e3, 400e3), 31.0, 13.0, 60, 200e-6, 500e-6, 2e-3)


@dataclass(frozen=True)
class Period:
    """`rates` are sources a second by kind, on top of the scenario's own. `label` is what the log says."""

    duration_s: float
    rates: Mapping[str, float] = field(default_factory=dict)
    label: str = ""


@dataclass(frozen=True)
class Patch:
    """Sources scatter about a place with this standard deviation along each axis."""

    x_m: float
    y_m: float
    spread_m: float
    weight: float = 1.0


@dataclass(frozen=True)
class PencilBreak:
    time_s: float
    x_m: float
    y_m: float
    height_m: float = 0.0


@dataclass(frozen=True)
class Fault:
    """From `start_s` on, a channel loses sensitivity (100 dB kills it) or ticks by itself."""

    channel: int
    start_s: float = 0.0
    loss_db: float = 0.0
    strays_per_s: float = 0.0


@dataclass(frozen=True)
class Scenario:
    """`rates` go on throughout. "stray" and "interference" are hits a second over all channels.

    `patches` None draws two from the seed; `scattered` is the share of corrosion outside any patch.
    `places` moves a kind of source, such as friction or a leak. `missed` is the chance that a sensor in
    range still misses a source. With `threshold_delay` a weak hit triggers late on its rise, which adds
    to `timing_noise_s`. `sensor_seed` mounts the same sensors in surveys with different `seed`s.
    """

    tank: Tank
    periods: Sequence[Period]
    rates: Mapping[str, float] = field(default_factory=lambda: {"corrosion": 0.2})
    seed: int = 0
    instrument: Instrument = Instrument()
    patches: Sequence[Patch] | None = None
    scattered: float = 0.3
    places: Mapping[str, Patch] = field(default_factory=dict)
    breaks: Sequence[PencilBreak] = ()
    faults: Sequence[Fault] = ()
    missed: float = 0.03
    timing_noise_s: float = 10e-6
    threshold_delay: bool = True
    loudness_db: float = 0.0
    sensor_seed: int | None = None
    name: str = "Simulated survey"

    @property
    def duration_s(self) -> float:
        return sum(period.duration_s for period in self.periods)

    def schedule(self) -> list[tuple[float, float, Period]]:
        """Each period with its start and end."""
        timed, start_s = [], 0.0
        for period in self.periods:
            timed.append((start_s, start_s + period.duration_s, period))
            start_s += period.duration_s
        return timed

    def windows(self) -> list[tuple[float, float, str]]:
        """The technician's log: start, end and label."""
        return [(start_s, end_s, period.label) for start_s, end_s, period in self.schedule() if period.label]


def ring_tank(
    diameter_m: float = 30.0,
    sensors: int = 12,
    guards: int = 0,
    height_m: float = 0.0,
    speed_m_per_s: float = WATER_M_PER_S,
) -> Tank:
    """A round tank of water. Guards are numbered after the floor ring and sit under the surface."""
    floor, level_m = Floor.round(diameter_m), min(1.2 * diameter_m, 10.0)
    upper = ring(floor, guards, sensors + 1, 0.5 * level_m, Role.GUARD)
    mounted = ring(floor, sensors, height_m=height_m) + upper
    return Tank(floor, speed_m_per_s, mounted, "Simulated tank", product="water", level_m=level_m)


def detector_tank(side_m: float = 1.4) -> Tank:
    """A square tank with an in-tank detector's four sensors just above the middle of its floor."""
    corners = ((0.4, 0.6), (0.6, 0.6), (0.6, 0.4), (0.4, 0.4))
    mounted = tuple(Sensor(n, x * side_m, y * side_m, 0.15) for n, (x, y) in enumerate(corners, 1))
    floor = Floor(False, side_m, side_m)
    return Tank(floor, WATER_M_PER_S, mounted, "Simulated tank", product="water", level_m=side_m)


def noise_run(
    kinds: Sequence[str], repeats: int = 3, window_s: float = 20.0, rate: float = 1.0, gap_s: float = 2.0
) -> list[Period]:
    """Rounds of a quiet window, labelled corrosion, and then one window for each kind made on purpose."""
    one_round = [Period(window_s, label="corrosion"), *(Period(window_s, {k: rate}, k) for k in kinds)]
    return [period for window in one_round * repeats for period in (window, Period(gap_s))]


def sensor_check(tank: Tank, start_s: float, interval_s: float = 1.0) -> list[PencilBreak]:
    """Three breaks at each sensor in turn."""
    beside = [sensor for sensor in tank.sensors for _ in range(3)]
    return [
        PencilBreak(start_s + step * interval_s, sensor.x_m, sensor.y_m, sensor.height_m)
        for step, sensor in enumerate(beside)
    ]
