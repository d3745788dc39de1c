"""A simulated recording together with its truth."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property

import numpy as np

from aeinspect.simulate.arrivals import Arrivals, draw_arrivals
from aeinspect.simulate.kinds import KIND_NAMES
from aeinspect.simulate.scenario import Scenario
from aeinspect.simulate.signals import Signals
from aeinspect.simulate.sources import draw_sources
from aeinspect.survey.arrays import Array, Ints
from aeinspect.survey.hits import Hits
from aeinspect.survey.parallel import parallel_map
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.recording import Acquisition, Block, Marker, MarkerKind, Recording
from aeinspect.survey.waveforms import Waveforms

INSTRUMENT_NAME = "Simulated by aeinspect"
STARTED = datetime(2025, 6, 2, 9, 0, 0)

_VOICE = ("frequency_hz", "octaves", "echo", "echo_delay_s", "steady", "throb", "throb_hz")
_HITS_A_BLOCK = 100_000
_SAMPLES_A_BLOCK = 1 << 22
# Small enough that the arrays of one pass stay in the processor's cache.
_SAMPLES_A_PASS = 1 << 17


class Simulation:
    """The same scenario always gives the same hits, in time order, with or without waveforms.

    `sources` has a row for each source, heard or not: `time_s`, `kind` (an index into `KIND_NAMES`),
    `x_m`, `y_m` and `height_m`. `source` gives each hit's row in it.
    """

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.sources = draw_sources(scenario)
        self._arrivals = draw_arrivals(scenario, self.sources)
        self._signals = Signals(scenario)
        self.source: Ints = self._arrivals["source"]

    def __len__(self) -> int:
        return len(self.source)

    @property
    def kind(self) -> Ints:
        """Each hit's index in `KIND_NAMES`, which for a built-in class is also its index among those."""
        return self.sources["kind"][self.source]

    @property
    def kind_name(self) -> Array:
        return np.array(KIND_NAMES)[self.kind]

    @property
    def onset_s(self) -> Array:
        """When each hit's wave begins, a little before it crosses the threshold."""
        return self._arrivals["time_s"] - self._arrivals["delay_s"]

    @property
    def sensors_hearing(self) -> Ints:
        """The number of hits from each source."""
        return np.bincount(self.source, minlength=len(self.sources["time_s"]))

    @cached_property
    def hits(self) -> Hits:
        return Hits.concatenate([block.hits for block in self.blocks(waveform_share=0)])

    @property
    def recording(self) -> Recording:
        scenario, instrument = self.scenario, self.scenario.instrument
        settings = {name: getattr(instrument, name) for name in vars(Acquisition()) if name != "channels"}
        return Recording(
            scenario.name,
            "simulation",
            end_s=scenario.duration_s,
            started=STARTED,
            instrument=INSTRUMENT_NAME,
            acquisition=Acquisition(tuple(sensor.channel for sensor in scenario.tank.sensors), **settings),
            markers=(Marker(0.0, MarkerKind.START), Marker(scenario.duration_s, MarkerKind.STOP)),
            simulated=True,
        )

    def _heard(self, rows: Ints) -> Arrivals:
        heard = {name: values[rows] for name, values in self._arrivals.items()}
        return heard | {name: self.sources[name][heard["source"]] for name in _VOICE} | {"row": rows}

    def waveforms(self, rows: Ints) -> Waveforms:
        """Those of any hits."""
        instrument = self.scenario.instrument
        passes = np.array_split(
            rows, max(1, min(len(rows), len(rows) * instrument.samples // _SAMPLES_A_PASS))
        )
        counts = np.concatenate(parallel_map(lambda part: self._signals.waveforms(self._heard(part)), passes))
        return Waveforms.of(
            counts, instrument.volts_per_count, instrument.sample_rate_hz, instrument.pretrigger_samples
        )

    def block(self, start: int, end: int, waveform_share: float = 1.0) -> Block:
        """The hits in these rows, of which an evenly spread share has waveforms."""
        rows = np.arange(start, min(end, len(self)))
        hits = Hits(self._signals.parameters(self._heard(rows)))
        with_waveform = np.flatnonzero(
            np.floor((rows + 1) * waveform_share) > np.floor(rows * waveform_share)
        )
        if not len(with_waveform):
            return Block(hits)
        return Block(hits, self.waveforms(rows[with_waveform]), with_waveform)

    def blocks(self, waveform_share: float = 1.0, progress: Progress = SILENT) -> Iterator[Block]:
        """The whole recording, a few megabytes at a time."""
        samples_a_hit = max(self.scenario.instrument.samples * waveform_share, 1)
        size = min(_HITS_A_BLOCK, int(_SAMPLES_A_BLOCK / samples_a_hit) + 1)
        for start in progress.over(range(0, len(self), size)):
            yield self.block(start, start + size, waveform_share)
