"""Labelled projects for the tests and benchmarks of training: simulated, and of the real pencil breaks."""

from dataclasses import replace

import numpy as np

from aeinspect.simulate.scenario import Period, Scenario, noise_run, ring_tank
from aeinspect.simulate.simulation import Simulation
from aeinspect.survey.classes import ensure_class, with_special
from aeinspect.survey.hits import Hits
from aeinspect.survey.recording import Block, Recording
from aeinspect.survey.waveforms import Waveforms
from aeinspect.survey.windows import Window
from aeinspect.workflow.labels import CLASSES, WINDOWS, predicted
from aeinspect.workflow.recordings import RECORDINGS


def add(project, recording, blocks, windows=()):
    """Store a recording with its windows, each a start, an end and a label."""
    with project.transaction() as change:
        index, classes, added = len(change.get(RECORDINGS)), change.get(CLASSES), []
        change.set(RECORDINGS, (*change.get(RECORDINGS), recording))
        for block in blocks:
            change.append_block(index, block)
        for start_s, end_s, label in windows:
            classes, hit_class = ensure_class(classes, label)
            added.append(Window(index, start_s, end_s, hit_class))
        change.set(CLASSES, classes)
        change.set(WINDOWS, (*change.get(WINDOWS), *added))


def add_simulated(project, scenario, waveform_share=1.0):
    simulation = Simulation(scenario)
    add(project, simulation.recording, simulation.blocks(waveform_share), scenario.windows())
    return simulation


def training_run(noises, events=20, repeats=3, impurity=0.0, tank=None, **options):
    """Windows with about `events` each. In a noise window, corrosion is `impurity` times as frequent."""
    periods = [
        replace(period, rates={"corrosion": 1.0 if period.label == "corrosion" else impurity, **period.rates})
        for period in noise_run(noises, repeats, events, 1.0)
    ]
    return Scenario(tank or ring_tank(), periods, rates={}, **options)


def mixed_survey(kinds, events=40, events_per_s=1.0, tank=None, **options):
    period = Period(events * len(kinds) / events_per_s, dict.fromkeys(kinds, events_per_s / len(kinds)))
    return Scenario(tank or ring_tank(), [period], rates={}, **options)


def predicted_names(project):
    names = np.array([each.key for each in with_special(project.state.get(CLASSES))])
    return names[predicted(project.state)]


def add_waveforms(project, name, volts, sample_rate_hz, label=None):
    """One channel and a hit a second, with the amplitude as the only hit parameter."""
    count = len(volts)
    amplitude_db = 20 * np.log10(np.abs(volts).max(axis=1) * 1e6 + 1e-3)
    hits = Hits({"time_s": np.arange(count), "channel": np.ones(count), "amplitude_db": amplitude_db})
    block = Block(hits, Waveforms.of(volts, 1.0, sample_rate_hz), np.arange(count))
    add(project, Recording(name, "test", 0, count), [block], [(0, count, label)] if label else [])


def pencil_breaks(samples):
    """The waveforms that the data set's authors kept, at 10 MHz, by the angle that they labelled."""
    breaks = {}
    for path in sorted((samples / "pencil-breaks").glob("*_wave.txt")):
        kept = np.loadtxt(
            str(path).replace("wave.txt", "filter.csv"), int, delimiter=",", skiprows=1, usecols=0
        )
        breaks[path.name.split("_")[1]] = np.loadtxt(path, skiprows=1).reshape(-1, 1024)[kept - 1]
    return breaks
