"""For a survey without labels: groups of similar hits on a flat map, offered for labelling."""

from dataclasses import dataclass, replace

import numpy as np

from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.errors import InputError
from aeinspect.survey.hits import NO_CHANNEL, quantity
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.wording import count_of
from aeinspect.workflow.features import BAND_FILTER
from aeinspect.workflow.filtering import visible
from aeinspect.workflow.labelled import event_span_s
from aeinspect.workflow.model_features import SHAPE, FeatureDefinition, model_features, waveform_settings
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import channels, time_order, timeline_s
from aeinspect.workflow.state import State

NO_GROUP = -1
MOST_GROUPS = 20
LEAST_HITS = 20
CAUTION = (
    "Hits in a group look alike, which does not prove that they share a cause. Check a group's times and "
    "waveforms before you label it: corrosion labelled as noise teaches a model to hide corrosion."
)
_SAMPLE_HITS = 4_000
_BAND_SAMPLE_HITS = 200
_ROWS_A_STEP = 20_000
_LEAST_MEMBERSHIP = 0.7
_MOSTLY = 0.8


@dataclass(frozen=True)
class Group:
    """`rows` are the hits to select or label. `centre` is on the map."""

    name: str
    rows: Ints
    centre: tuple[float, float]
    description: str


@dataclass(frozen=True)
class Grouping:
    """`x`, `y` and `group` go with `rows`. A hit between groups has NO_GROUP. The largest group is first."""

    rows: Ints
    x: Floats
    y: Floats
    group: Ints
    groups: tuple[Group, ...]
    summary: str


def group_hits(
    project: Project,
    count: int | None = None,
    use_waveforms: bool = True,
    seed: int = 0,
    progress: Progress = SILENT,
) -> Grouping:
    """Of the hits that pass the filter. Waveforms count where most hits have one. Nothing is stored."""
    from aeinspect.learn.mixture import fit_mixture

    state = project.state
    rows = np.flatnonzero(visible(state))
    if count is not None and not 2 <= count <= MOST_GROUPS:
        raise InputError(f"The number of groups must be from 2 to {MOST_GROUPS}.")
    if len(rows) < LEAST_HITS:
        raise InputError(f"Grouping needs at least {LEAST_HITS} hits. Import more, or clear the filter.")
    sample, pairs = _sample(state, seed)
    definition = _with_waveforms(project, sample) if use_waveforms else FeatureDefinition()
    features = model_features(project, sample, definition, progress.part(0, 0.1, "Finding groups"))
    known = np.isfinite(features).mean(axis=0) >= 0.25
    if not known.any():
        raise InputError(
            "These hits have neither waveforms nor parameters such as amplitude to group them by."
        )
    mixture = fit_mixture(features[:, known], pairs, count, seed, progress.part(0.1, 0.4))

    group, position = np.empty(len(rows), np.int16), np.empty((2, len(rows)), np.float32)
    placing = progress.part(0.4, 1, "Placing the hits")
    for start in range(0, len(rows), _ROWS_A_STEP):
        some = slice(start, min(len(rows), start + _ROWS_A_STEP))
        step = placing.part(start / len(rows), some.stop / len(rows))
        features = model_features(project, rows[some], definition, step)[:, known]
        nearest, chance, position.T[some] = mixture.place(features)
        group[some] = np.where(
            (chance >= _LEAST_MEMBERSHIP) & np.isfinite(features).any(axis=1), nearest, NO_GROUP
        )

    sizes = np.bincount(group[group != NO_GROUP], minlength=1)
    group = np.append(np.argsort(np.argsort(-sizes, kind="stable")), NO_GROUP).astype(np.int16)[group]
    span_s = float(np.ptp(timeline_s(state)[sample]))
    groups = []
    for index in range(np.count_nonzero(sizes)):
        progress.check()
        own = np.flatnonzero(group == index)
        few = own[:: 1 + len(own) // _SAMPLE_HITS]
        x, y = np.median(position[:, few], axis=1).tolist()
        description = f"{len(own):,} hits ({len(own) / len(rows):.0%}). {_look(state, rows[few], span_s)}"
        groups.append(Group(f"Group {index + 1}", rows[own], (x, y), description.strip()))
    summary = (
        f"{len(rows):,} hits form {count_of(len(groups), 'group')}, going by their "
        f"{'waveforms and ' * bool(definition.frame)}parameters. "
        f"{np.count_nonzero(group == NO_GROUP):,} lie between groups and are in none."
    )
    return Grouping(rows, position[0], position[1], group, tuple(groups), summary)


def _sample(state: State, seed: int) -> tuple[Ints, Ints]:
    """Hits with the next in time of each, and which of those pairs could be one event on two channels."""
    ordered = time_order(state)[visible(state)[time_order(state)]]
    first = np.random.default_rng(seed).choice(
        len(ordered) - 1, min(len(ordered) - 1, _SAMPLE_HITS // 2), False
    )
    pairs = ordered[np.column_stack([first, first + 1])]
    related = (np.ptp(timeline_s(state)[pairs], axis=1) <= event_span_s(state)) & (
        np.ptp(state.hits["channel"][pairs], axis=1) > 0
    )
    sample = np.unique(pairs)
    return sample, np.searchsorted(sample, pairs[related])


def _with_waveforms(project: Project, sample: Ints) -> FeatureDefinition:
    """At the usual rate and length, if most of these hits have a waveform."""
    from aeinspect.features.bands import filtered
    from aeinspect.features.frame import Frame, reframed
    from aeinspect.features.shape import signal_band_hz

    state = project.state
    rows = sample[state.hits["waveform"][sample] >= 0]
    if len(rows) < len(sample) / 2:
        return FeatureDefinition()
    settings, seen = np.unique(waveform_settings(state, rows), axis=1, return_counts=True)
    length, rate, pretrigger = settings[:, seen.argmax()].tolist()
    frame, bands = Frame(rate, max(1, int(length)), int(pretrigger)), state.get(BAND_FILTER)
    volts = reframed(
        filtered(project.waveforms(rows[:: 1 + len(rows) // _BAND_SAMPLE_HITS]), bands), frame
    ).samples
    definition = FeatureDefinition((SHAPE,), frame=frame, band_filter=bands)
    return replace(definition, signal_band_hz=signal_band_hz(volts.reshape(-1, frame.samples), rate))


def _look(state: State, rows: Ints, span_s: float) -> str:
    """What a technician would know the group by."""
    hits, typical, sentences = state.hits, [], []
    for name in ("amplitude_db", "duration_s", "rise_time_s", "peak_frequency_hz"):
        values, shown = hits[name][rows], quantity(name)
        if len(values := values[np.isfinite(values)]):
            typical.append(f"{shown.title.lower()} {np.median(values) * shown.scale:,.0f} {shown.unit}")
    if typical:
        sentences.append(f"Typical {', '.join(typical)}.")
    by_channel = np.bincount(hits["channel"][rows])
    if (
        len(channels(state)) > 1
        and by_channel.max() >= _MOSTLY * len(rows)
        and by_channel.argmax() != NO_CHANNEL
    ):
        sentences.append(f"Mostly on channel {by_channel.argmax()}.")
    start_s, end_s = np.quantile(timeline_s(state)[rows], [(1 - _MOSTLY) / 2, (1 + _MOSTLY) / 2])
    if end_s - start_s < span_s / 3:
        sentences.append(f"Mostly from {start_s:,.0f} to {end_s:,.0f} s.")
    return " ".join(sentences)
