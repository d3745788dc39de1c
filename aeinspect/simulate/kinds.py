"""What each kind of source sounds like, as heard in a band of 20 to 100 kHz.

No public recording has labelled tank waveforms, so the values are estimates from how each sound is made.
All kinds share one range of amplitude and frequency, and differ mainly in how they develop in time.
"""

from dataclasses import dataclass
from enum import Enum, auto

REFERENCE_BAND_HZ = (20e3, 100e3)


class Place(Enum):
    CORRODING_FLOOR = auto()
    FIXED = auto()
    WALL = auto()
    SURFACE = auto()
    ONE_CHANNEL = auto()


@dataclass(frozen=True)
class Kind:
    """Typical values, about which each source scatters.

    A source is a burst that rises and decays, an `echo` of it after `echo_delay_s`, and a `steady` sound
    under both, all throbbing by `throb` at `throb_hz`. Its spectrum is a hump `octaves` wide about
    `frequency_hz`. `level_db` is the least it gives half the floor's span away.
    """

    place: Place
    level_db: float
    frequency_hz: float
    octaves: float
    rise_s: float
    decay_s: float
    echo: float = 0.0
    echo_delay_s: float = 1e-3
    steady: float = 0.0
    throb: float = 0.0
    throb_hz: float = 500.0
    # For a fixed place: east and north of the centre in half widths, then the scatter in spans.
    spot: tuple[float, float, float] = (0.0, 0.0, 0.0)


# The first eight are the built-in classes, in their order.
KINDS = {
    # Scale cracks and bubbles burst: one short release, then the plate rings down.
    "corrosion": Kind(Place.CORRODING_FLOOR, 33, 44e3, 0.50, 90e-6, 550e-6, echo=0.15),
    # A pump's casing: narrow tones that swell with each turn of the shaft.
    "vibration": Kind(
        Place.FIXED, 31, 33e3, 0.18, 1200e-6, 3e-3, steady=0.3, throb=0.45, throb_hz=300, spot=(0, -1, 0.01)
    ),
    # Eddies at the inlet: broad, slow swells from a wide region.
    "fluid": Kind(Place.FIXED, 31, 37e3, 0.60, 1e-3, 2.2e-3, steady=0.2, throb=0.25, spot=(-0.7, -0.4, 0.08)),
    # A roof leg or a pipe support sticks and slips: a sharp start, then a rasp.
    "friction": Kind(
        Place.FIXED, 33, 46e3, 0.55, 220e-6, 1.3e-3, 0.4, throb=0.5, throb_hz=1400, spot=(0.5, -0.45, 0.015)
    ),
    # A blow on the shell rings long in few modes, and may bounce.
    "impact": Kind(Place.WALL, 36, 35e3, 0.28, 70e-6, 1.5e-3, echo=0.25, echo_delay_s=3e-3),
    # Drops on the shell: each a small blow, with others close behind.
    "rain": Kind(Place.WALL, 31, 41e3, 0.55, 130e-6, 450e-6, 0.6, 2e-3, steady=0.1),
    # A jet through a hole hisses without pause, and surges as debris passes.
    "leak": Kind(Place.FIXED, 32, 52e3, 0.70, 500e-6, 4e-3, steady=0.45, spot=(-0.15, -0.6, 0.004)),
    # A drop meets the liquid, and the bubble that it traps rings a moment later.
    "drop-back": Kind(Place.SURFACE, 33, 35e3, 0.35, 230e-6, 800e-6, echo=0.5, echo_delay_s=700e-6),
    # A tick at one sensor's mounting or cable.
    "stray": Kind(Place.ONE_CHANNEL, 32, 45e3, 0.60, 60e-6, 300e-6),
    # A tone picked up by one channel's electronics, which draws a line at one peak frequency.
    "interference": Kind(Place.ONE_CHANNEL, 32, 78e3, 0.002, 300e-6, 3e-3, steady=0.5),
    "pencil": Kind(Place.FIXED, 72, 50e3, 0.80, 40e-6, 600e-6, echo=0.15),
}
KIND_NAMES = tuple(KINDS)
NOISES = ("vibration", "fluid", "friction", "impact", "rain", "leak")
