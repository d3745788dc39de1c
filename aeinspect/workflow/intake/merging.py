"""One description of a recording from what is stored and what has been read since."""

from dataclasses import fields, replace

from aeinspect.survey.recording import Acquisition, Recording


def merged(old: Recording, new: Recording, adds_data: bool) -> Recording:
    """A copy that adds no data adds no source or assumption either, though a source may have grown."""
    settings = {
        field.name: getattr(new.acquisition, field.name)
        for field in fields(Acquisition)
        if adds_data and getattr(old.acquisition, field.name) is None
    }
    settings["channels"] = tuple(sorted({*old.acquisition.channels, *new.acquisition.channels}))
    sources = {source.name: source for source in old.sources}
    for source in new.sources:
        known = sources.get(source.name)
        if source.size > known.size if known else adds_data:
            sources[source.name] = source
    # Two formats word the same marker differently.
    markers = (*old.markers, *new.markers) if old.format == new.format else old.markers or new.markers
    return replace(
        old,
        start_s=min(old.start_s, new.start_s),
        end_s=max(old.end_s, new.end_s),
        started=old.started or new.started,
        instrument=old.instrument or new.instrument,
        title=old.title or new.title,
        acquisition=replace(old.acquisition, **settings),
        markers=tuple(sorted(dict.fromkeys(markers), key=lambda marker: marker.time_s)),
        sources=tuple(sources.values()),
        assumptions=tuple(dict.fromkeys((*old.assumptions, *(new.assumptions if adds_data else ())))),
        simulated=old.simulated or new.simulated,
    )


def free_name(name: str, recordings: tuple[Recording, ...]) -> str:
    taken = {recording.name for recording in recordings}
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 2))
    return next(each for each in (name, *numbered) if each not in taken)
