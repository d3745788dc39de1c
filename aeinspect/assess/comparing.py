"""Whether two surveys can be compared, and what changed between them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from aeinspect.assess.density import DensityMap, Grid, density_map
from aeinspect.assess.valid_time import per_hour
from aeinspect.survey.arrays import Floats, Ints, Mask
from aeinspect.survey.recording import Acquisition
from aeinspect.survey.tank import Floor, Tank
from aeinspect.survey.wording import place_text, rate_text

_SAME_SIZE = 0.02
_SAME_PLACE = 0.03
_SAME_SPEED = 0.05
_SAME_LEVEL = 0.2
_SAME_THRESHOLD_DB = 1.0
_CHANCE = 0.002


@dataclass(frozen=True)
class SetUp:
    """`choices` are whatever else must be equal, by what a sentence calls each."""

    tank: Tank
    acquisition: Acquisition
    threshold_db: float | None
    is_valid: bool
    choices: Mapping[str, object]


@dataclass(frozen=True)
class Change:
    """Three maps on one grid. `beyond_chance` marks the cells of `difference` that chance cannot explain."""

    before: DensityMap
    after: DensityMap
    difference: DensityMap
    beyond_chance: Mask
    sentence: str


def same_floor(one: Floor, other: Floor) -> bool:
    sizes = ((one.width_m, other.width_m), (one.length_m, other.length_m))
    return one.is_round == other.is_round and all(math.isclose(*pair, rel_tol=_SAME_SIZE) for pair in sizes)


def differences(this: SetUp, other: SetUp) -> Iterator[str]:
    here, there = this.tank, other.tank
    if here.name and there.name and here.name.casefold() != there.name.casefold():
        yield f'The tank is named "{here.name}" here and "{there.name}" there.'
    if len(here.enabled_sensors) != len(there.enabled_sensors):
        yield f"There are {len(here.enabled_sensors)} sensors here and {len(there.enabled_sensors)} there."
    else:
        gaps_m = np.linalg.norm(here.positions_m()[:, None] - there.positions_m(), axis=2)
        if (
            moved_m := max(gaps_m.min(axis=0).max(), gaps_m.min(axis=1).max())
        ) > _SAME_PLACE * here.floor.span_m:
            yield f"The sensors' positions differ by up to {moved_m:.2g} m."
    if here.product and there.product and here.product.casefold() != there.product.casefold():
        yield f"The product is {here.product} here and {there.product} there."
    for what, unit, one, another, share, step in (
        ("speed of sound", "m/s", here.speed_m_per_s, there.speed_m_per_s, _SAME_SPEED, 0.0),
        ("level", "m", here.level_m, there.level_m, _SAME_LEVEL, 0.0),
        ("threshold", "dB", this.threshold_db, other.threshold_db, 0.0, _SAME_THRESHOLD_DB),
    ):
        if (
            one is not None
            and another is not None
            and not math.isclose(one, another, rel_tol=share, abs_tol=step)
        ):
            yield f"The {what} is {one:.4g} {unit} here and {another:.4g} {unit} there."
    for what, setting in (
        ("frequency band", "band_hz"),
        ("hit definition time", "hdt_s"),
        ("lockout", "hlt_s"),
    ):
        ours, theirs = (getattr(each.acquisition, setting) for each in (this, other))
        if None not in (ours, theirs) and not np.allclose(ours, theirs, rtol=0.1):
            yield f"The instrument's {what} is not the same."
    yield from (
        f"The surveys differ in {what}."
        for what, choice in this.choices.items()
        if choice != other.choices[what]
    )
    yield from (
        f"{which} test is not valid." for which, s in (("This", this), ("The other", other)) if not s.is_valid
    )


def _surprise(before: Ints, before_s: float, after: Ints, after_s: float) -> Floats:
    """The log likelihood ratio of two Poisson rates against one."""
    shared = np.maximum(before + after, 1) / (before_s + after_s)
    old, new = (
        n * np.log(np.maximum(n, 1) / (shared * s)) for n, s in ((before, before_s), (after, after_s))
    )
    return old + new


def change_between(grid: Grid, before: tuple[Floats, float], after: tuple[Floats, float]) -> Change:
    """Each survey is its events' x and y as two rows, and its valid seconds."""
    old, new = (density_map(grid, x_m, y_m, seconds) for (x_m, y_m), seconds in (before, after))
    old_counts, new_counts = (grid.in_circles(grid.counts(*places)) for places, _ in (before, after))
    beyond = _surprise(old_counts, old.seconds, new_counts, new.seconds) > math.log(grid.circles / _CHANCE)
    beyond &= grid.on_floor
    difference = new.values - old.values

    rates = " to ".join(rate_text(per_hour(each.events, each.seconds)) for each in (old, new))
    # Half of 1.96 squared: 95% for one test.
    is_real = _surprise(np.array(old.events), old.seconds, np.array(new.events), new.seconds) > 1.92
    sentence = (
        f"Events per valid hour went from {rates}, {'more than' if is_real else 'which'} chance explains."
    )
    for word, signed in (("rise", difference), ("fall", -difference)):
        if (found := beyond & (signed > 0)).any():
            x_m, y_m = grid.centres_m(np.array([np.where(found, signed, 0).argmax()]))
            sentence += f" The largest {word} is at {place_text(x_m[0], y_m[0], grid.floor.span_m)}."
    if not beyond.any():
        sentence += " No one place changed beyond chance."
    return Change(old, new, replace(new, values=difference), beyond, sentence)
