"""The verdict on the test itself, whatever it found."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from aeinspect.assess.health import ChannelHealth, Condition
from aeinspect.survey.wording import channels_text, minutes_text

LEAST_SHARE_OF_PLAN = 0.5
MOST_CHANNELS_LOST = 0.25
_CHANNELS_TOLD_APART = 3
# A recording stopped by hand on the hour is a few seconds short of it.
_FULL_SHARE_OF_PLAN = 0.99


class Validity(StrEnum):
    VALID = "Test valid"
    QUALIFIED = "Test valid with reservations"
    NOT_VALID = "Test not valid"


@dataclass(frozen=True)
class Checked:
    """The channels that failed the pencil-lead check before and after, or None where none was marked."""

    before: tuple[int, ...] | None
    after: tuple[int, ...] | None


@dataclass(frozen=True)
class Verdict:
    """`faults` make the test not valid and `reservations` qualify it. Each is a sentence."""

    faults: tuple[str, ...]
    reservations: tuple[str, ...]

    @property
    def validity(self) -> Validity:
        return (
            Validity.NOT_VALID if self.faults else Validity.QUALIFIED if self.reservations else Validity.VALID
        )

    @property
    def reasons(self) -> tuple[str, ...]:
        return self.faults + self.reservations


def is_long_enough(valid_s: float, planned_s: float) -> bool:
    return valid_s >= _FULL_SHARE_OF_PLAN * planned_s


def judge(valid_s: float, planned_s: float, health: Sequence[ChannelHealth], checked: Checked) -> Verdict:
    faults, reservations = [], []
    time = f"{minutes_text(valid_s)} of valid time, against {minutes_text(planned_s)} planned."
    if valid_s < LEAST_SHARE_OF_PLAN * planned_s:
        faults.append(f"Only {time}")
    elif not is_long_enough(valid_s, planned_s):
        reservations.append(time)

    for condition in (Condition.SILENT, Condition.SATURATED, Condition.NOISY):
        affected = [each for each in health if each.condition == condition]
        together = f"{condition.capitalize()}: {channels_text(each.channel for each in affected)}."
        reservations += (
            [together] if len(affected) > _CHANNELS_TOLD_APART else [each.sentence for each in affected]
        )
    for stage, failed in (("before", checked.before), ("after", checked.after)):
        if failed is None:
            reservations.append(f"No sensor check is marked {stage} the test.")
        elif failed:
            reservations.append(f"The sensor check {stage} the test failed on {channels_text(failed)}.")

    # The last check has the last word: a channel that passed it was far from the activity, not dead.
    silent = {each.channel for each in health if each.condition == Condition.SILENT}
    lost = silent.union(checked.before or ()) if checked.after is None else set(checked.after)
    lost |= {each.channel for each in health if each.condition == Condition.SATURATED}
    if len(lost) > MOST_CHANNELS_LOST * len(health):
        faults.append(
            f"Too many sensors were silent, saturated or failed a check: {channels_text(sorted(lost))}."
        )
    if checked == Checked(None, None):
        unheard = [each.channel for each in health if each.is_unheard]
        if len(unheard) == len(health):
            faults.append("With no hits and no sensor check, nothing shows that the sensors were working.")
        elif unheard:
            (faults if len(unheard) > MOST_CHANNELS_LOST * len(health) else reservations).append(
                f"There was no hit on {channels_text(unheard)}, and no sensor check to explain it."
            )
    return Verdict(tuple(faults), tuple(reservations))
