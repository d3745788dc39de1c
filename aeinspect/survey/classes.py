"""The kinds of source that a hit can be labelled or predicted to be."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from aeinspect.survey.arrays import Mask


class Meaning(StrEnum):
    FINDING = "finding"
    NOISE = "noise"
    EXCLUDED = "excluded time"


@dataclass(frozen=True)
class HitClass:
    """`key` is the name it was made with; models go by that, so renaming the class does not lose them."""

    key: str
    name: str
    colour: str
    meaning: Meaning


# A hit's class is an index into the project's classes, which only ever grow, or one of these two.
UNLABELLED = -1
UNKNOWN = -2
CORROSION = "corrosion"
LEAK = "leak"
DROP_BACK = "drop-back"
Classes = tuple[HitClass, ...]

# From the Okabe-Ito and Tol palettes, which stay apart under the common kinds of colour blindness.
BUILT_IN_CLASSES: Classes = tuple(
    HitClass(name, name, colour, meaning)
    for name, colour, meaning in (
        (CORROSION, "#D55E00", Meaning.FINDING),
        ("vibration", "#0072B2", Meaning.NOISE),
        ("fluid", "#009E73", Meaning.NOISE),
        ("friction", "#E69F00", Meaning.NOISE),
        ("impact", "#7B6FD0", Meaning.NOISE),
        ("rain", "#56B4E9", Meaning.NOISE),
        (LEAK, "#C2185B", Meaning.FINDING),
        (DROP_BACK, "#999933", Meaning.NOISE),
        ("excluded", "#6B7785", Meaning.EXCLUDED),
    )
)
SPARE_COLOURS = ("#44AA99", "#AA4499", "#B8A100", "#117733", "#CC6677", "#6699CC", "#8C564B", "#EE8866")
_SPECIAL: Classes = (
    HitClass("unknown", "unknown", "#CC79A7", Meaning.FINDING),
    HitClass("", "unlabelled", "#8D959D", Meaning.FINDING),
)


def with_special(classes: Classes) -> Classes:
    """The classes followed by two more, so that UNKNOWN and UNLABELLED index them too."""
    return classes + _SPECIAL


def has_meaning(classes: Classes, meaning: Meaning) -> Mask:
    """A look-up table by class index. Unknown and unlabelled hits count as findings."""
    return np.array([hit_class.meaning == meaning for hit_class in with_special(classes)])


def find_class(classes: Classes, name: str) -> int | None:
    """By name, or else by key, whatever the case and however the words are joined."""

    def plain(text: str) -> str:
        return "".join(text.casefold().replace("-", " ").replace("_", " ").split())

    for names in ([each.name for each in classes], [each.key for each in classes]):
        for index, known in enumerate(names):
            if plain(known) == plain(name):
                return index
    return None


def ensure_class(classes: Classes, name: str, meaning: Meaning = Meaning.FINDING) -> tuple[Classes, int]:
    """The classes with `name` among them, and its index. A new class hides nothing unless it is told to."""
    index = find_class(classes, name)
    if index is not None:
        return classes, index
    colour = SPARE_COLOURS[(len(classes) - len(BUILT_IN_CLASSES)) % len(SPARE_COLOURS)]
    return (*classes, HitClass(name, name, colour, meaning)), len(classes)
