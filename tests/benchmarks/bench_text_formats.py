"""Hit parameters, stream cutting and the readers of text, each beside its peer."""

import numpy as np
import openae.features as openae
import pandas as pd
import vallenae.features as vallen
from scipy import fft
from scipy.io import wavfile

from aeinspect.features.hit_parameters import hit_parameters
from aeinspect.survey.hits import HIT_PARAMETERS
from aeinspect.survey.waveforms import Waveforms
from aeinspect.workflow.table_export import write_tables
from tests.benchmarks.measure import Figure, best_seconds, command, show
from tests.formats import text_files
from tests.formats.text_files import burst, read, some_hits

RATE_HZ = 500_000


def compared(work, ours, peers, repeats=3):
    """Against the fastest of `peers`. The first run, which may compile, is never the best."""
    seconds = best_seconds(ours, repeats + 1)
    peer_seconds, name = min((best_seconds(peer, repeats), name) for name, peer in peers.items())
    ratio = peer_seconds / seconds
    return Figure(work, f"{seconds:.3f} s, {ratio:.1f}×", f"{name}: {peer_seconds:.3f} s", "2×", ratio >= 2)


def parameters(count, samples):
    random = np.random.default_rng(samples)
    shapes = np.array([np.roll(burst(samples, seed), samples // 32) for seed in range(7)])
    counts = shapes[np.arange(count) % 7] * random.uniform(0.1, 3, (count, 1)) + random.normal(
        0, 9, (count, samples)
    )
    waveforms = Waveforms.of(counts.astype(np.int16), 1e-6, RATE_HZ)
    volts, no_spectrum = (counts * 1e-6).astype(np.float32), np.zeros(1, np.complex64)

    def by_vallenae(spectra):
        for row in volts:
            vallen.peak_amplitude(row), vallen.counts(row, 1e-4), vallen.energy(row, RATE_HZ)
            vallen.duration(row, 1e-4, RATE_HZ), vallen.rise_time(row, 1e-4, RATE_HZ)
            if spectra:
                np.abs(fft.rfft(row)).argmax()

    def by_openae(spectra):
        # It has no counts, duration or rise time, so it does less, and gets its spectra in one batch.
        for row, spectrum in zip(volts, fft.rfft(volts) if spectra else [no_spectrum] * count, strict=True):
            signal = openae.Input(RATE_HZ, row, spectrum)
            openae.peak_amplitude(signal), openae.energy(signal)
            if spectra:
                openae.spectral_peak_frequency(signal)

    for wanted, spectra in ((HIT_PARAMETERS, True), (HIT_PARAMETERS[:6], False)):
        yield compared(
            f"{len(wanted)} hit parameters of {count:,} waveforms of {samples:,} samples",
            lambda wanted=wanted: hit_parameters(waveforms, wanted, 40),
            {
                "vallenae": lambda spectra=spectra: by_vallenae(spectra),
                "openae-core": lambda spectra=spectra: by_openae(spectra),
            },
        )


def lists(folder, count):
    hits = some_hits(count)
    listing = text_files.written(folder / "listing.txt", text_files.listing(hits))
    table = text_files.written(folder / "hits.csv", text_files.hit_table(hits))
    vallen_listing = text_files.written(folder / "vallen.txt", text_files.vallen_listing(hits))

    def listing_by_pandas():
        frame = pd.read_csv(
            listing,
            sep=r"\s+",
            skiprows=9,
            names=range(8),
            dtype={0: str, 2: str},
            na_values=["DDD", "CH", "RISE", "COUN", "DURATION", "AMP"],
        )
        return pd.to_timedelta(frame[frame[0] == "1"][2])

    def vallen_by_pandas():
        frame = pd.read_csv(vallen_listing, sep="\t", decimal=",", skiprows=[1, 2, 3])
        return pd.to_timedelta(frame["HHMMSS"])

    for name, path, peer in (
        ("an AEwin listing", listing, listing_by_pandas),
        ("a Vallen listing", vallen_listing, vallen_by_pandas),
        ("a CSV table", table, lambda: pd.read_csv(table)),
    ):
        yield compared(f"read {name} of {count:,} hits", lambda path=path: read(path), {"pandas": peer}, 2)
    seconds, megabytes = command("import", folder / "listing.h5", listing)
    yield Figure(f"`aeinspect import` of a listing of {count:,} hits", f"{seconds:.2f} s, {megabytes:.0f} MB")
    book, rows = folder / "hits.xlsx", count // 20
    write_tables(book, {"hits": {name: values[:rows] for name, values in hits.items()}})
    peers = {"pandas with calamine": lambda: pd.read_excel(book, engine="calamine")}
    yield compared(f"read a workbook of {rows:,} hits", lambda: read(book), peers, 2)


def exports(folder, count):
    folder.mkdir()
    texts = [text_files.export(burst(4096, seed), 1, 0) for seed in range(7)]
    paths = [
        text_files.written(folder / f"T7_1_{hit}.csv", texts[hit % 7].replace("TEST: 0.", f"TEST: {hit}."))
        for hit in range(count)
    ]
    peers = {
        "numpy.loadtxt": lambda: [np.loadtxt(path, skiprows=12) for path in paths],
        "pandas": lambda: [pd.read_csv(path, skiprows=12, header=None) for path in paths],
    }
    yield compared(f"read {count:,} AEwin waveform exports", lambda: read(folder), peers, 2)


def stream(folder, seconds):
    starts = [range(1000 + 500 * channel, 2_900_000, 150_000) for channel in range(4)]
    wavfile.write(
        folder / "stream.wav", 3_000_000, np.tile(text_files.stream(starts, 3_000_000), (seconds, 1))
    )
    taken = best_seconds(lambda: read(folder / "stream.wav"))
    yield Figure(
        f"cut {seconds} s of 4 channels at 3 MHz into hits",
        f"{taken:.2f} s, {seconds / taken:.0f}× real time",
    )


def run(folder, quick):
    yield from parameters(500 if quick else 5000, 4096)
    yield from parameters(1000 if quick else 10_000, 1024)
    yield from lists(folder, 20_000 if quick else 1_000_000)
    yield from exports(folder / "exports", 50 if quick else 1050)
    yield from stream(folder, 1 if quick else 10)


if __name__ == "__main__":
    show(run)
