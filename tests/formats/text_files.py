"""Small files in each text and raw format, and a way to read any of them without a project."""

import numpy as np

from aeinspect.formats.options import ImportOptions
from aeinspect.formats.registry import find_recordings
from aeinspect.survey.hits import Hits

STEP_V = 10 / 32768
PREAMBLE = (
    "C:\\AE\\T7.DTA\r\nExpress-8 (r) Location Version \r\n\rVersion E5.90\r\n\r\n"
    "Tank 7\r\n3/22/2019, 1:55:42 PM\r\n\r\n"
)
VALLEN_HEAD = (
    "\ufeffId\tDSET\tHHMMSS\tMSEC\tCHAN\tA\tCNTS\tR\tD\tLUCY\tE\r\n"
    "\t\t[hhmmss]\t[ms.µs ]\t\t[dB]\t\t[µs]\t[µs]\t[cm]\t[eu]\r\n"
)


def open_reader(*paths, **options):
    (found,), _ = find_recordings(paths)
    return found.reader_type(found.paths, ImportOptions(**options))


def read(*paths, **options):
    """The reader, its hits and its blocks."""
    reader = open_reader(*paths, **options)
    blocks = list(reader.blocks())
    return reader, Hits.concatenate([block.hits for block in blocks]), blocks


def volts_of(blocks):
    return [block.waveforms.volts(index) for block in blocks for index in range(len(block.waveforms))]


def written(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def some_hits(count, seed=0):
    random = np.random.default_rng(seed)
    return {
        "time_s": np.cumsum(random.integers(10**4, 10**6, count)) / 1e7,
        "channel": random.integers(1, 17, count),
        "rise": random.integers(1, 900, count),
        "counts": random.integers(1, 300, count),
        "duration": random.integers(900, 9000, count),
        "amplitude_db": random.integers(35, 99, count),
    }


def listing(hits):
    header = " ID DDD HH:MM:SS.mmmuuun  CH  RISE  COUN  DURATION AMP\r\n"
    lines = [PREAMBLE]
    for index, (time_s, channel, rise, counts, duration, amplitude) in enumerate(
        zip(*hits.values(), strict=True)
    ):
        if index % 9 == 0:
            lines.append(f"\r\n ID\r\n  2\r\n\r\n{header}" if index else header)
        minutes, seconds = divmod(time_s, 60)
        clock = f"{minutes // 1440:3.0f} {minutes // 60 % 24:02.0f}:{minutes % 60:02.0f}:{seconds:010.7f}"
        lines.append(f"  1 {clock} {channel:3} {rise:5} {counts:5} {duration:9} {amplitude:3}\r\n")
    return "".join(lines)


def hit_table(hits):
    rows = (
        ",".join(map(str, row)) for row in zip(*(values.tolist() for values in hits.values()), strict=True)
    )
    return "Time (s),Channel,Rise time (µs),Counts,Duration (µs),Amplitude (dB)\n" + "\n".join(rows) + "\n"


def vallen_listing(hits):
    lines = [VALLEN_HEAD, "La\tLabel  1: 09:00 Resume\r\nDt\t10 März 2026, Host Time: 09:00:00\r\n"]
    for index, (time_s, channel, rise, counts, duration, amplitude) in enumerate(
        zip(*hits.values(), strict=True)
    ):
        whole = int(time_s)
        clock = f"{(9 + whole // 3600) % 24:02}:{whole // 60 % 60:02}:{whole % 60:02}"
        clock += f"\t{(time_s - whole) * 1e3:8.4f}"
        row = f"Ht\t{index}\t{clock}\t{channel:2}\t{amplitude:.1f}\t{counts}"
        row += f"\t{rise:.1f}\t{duration:.1f}\t\t255E-1\r\n"
        lines.append(row.replace(".", ","))
    return "".join(lines)


def burst(samples=512, seed=0):
    """In an instrument's counts, with a tail of zeros."""
    steps = np.arange(samples)
    wave = 3000 * np.sin(steps * (0.3 + seed % 7 / 10)) * np.exp(-steps / (samples / 12))
    return np.rint(wave).astype(np.int16)


def export(counts, channel, time_s, long_header=True, interval="0.0000020000"):
    lines = ["SOURCE FILE NAME: C:\\AE\\T7.DTA", "DATE: Friday, March 22, 2019", "TIME: 13:55:42"]
    lines.append(f"SAMPLE INTERVAL (Seconds): {interval}")
    if long_header:
        lines += ["SIGNAL UNITS: volts", "TIME UNITS: seconds", "DATA TYPE: WAVEFORM"]
        lines.append(f"NUMBER OF DATA POINTS PER WAVEFORM: {len(counts)}")
    else:
        lines.append("UNITS: volts")
    lines += [f"CHANNEL NUMBER: {channel}", "HIT NUMBER: 1", f"TIME OF TEST: {time_s:.7f}", ""]
    return "\r\n".join([*lines, *(f"{volts:.8f}" for volts in (counts * STEP_V).tolist()), ""])


def stream(starts_by_channel, samples=40_000, seed=0):
    """Noise of 3 counts with a burst that crosses 100 counts one sample after each start."""
    values = np.random.default_rng(seed).normal(0, 3, (samples, len(starts_by_channel)))
    for channel, starts in enumerate(starts_by_channel):
        for start in starts:
            values[start : start + 512, channel] += burst()
    return np.rint(values).astype(np.int16)
