import numpy as np
import pytest
from scipy.io import wavfile

from aeinspect.formats.options import RawLayout
from aeinspect.survey.errors import InputError
from aeinspect.workflow.project import Project
from tests.formats.text_files import burst, read, stream, volts_of, written

RATE_HZ = 500_000
COUNTS = stream([[3000, 30_000], [3040]])
VOLTS = COUNTS / 32768


def csv_text(headings, *columns):
    rows = zip(*(np.asarray(column).tolist() for column in columns), strict=True)
    return headings + "".join(",".join(f"{value:.9g}" for value in row) + "\n" for row in rows)


def stream_exports(folder, parts=(0, 25_000)):
    for channel in (1, 2):
        for first in parts:
            volts = VOLTS[first : first + 25_000, channel - 1] * 10**channel
            header = (
                "SOURCE FILE NAME: D:\\s.wfs\nDATE: Friday, March 22, 2019\nTIME: 13:55:42\n"
                "SAMPLE INTERVAL (Seconds): 0.0000020000\nSIGNAL UNITS: volts\nTIME UNITS: seconds\n"
                f"DATA TYPE: WAVEFORM\nNUMBER OF DATA POINTS PER WAVEFORM: 40000\n"
                f"PRE-AMP GAIN (dB): {20 * channel}\n"
                f"CHANNEL NUMBER: {channel}\nNUMBER OF SAMPLES STORED IN THIS FILE: "
                f"{len(volts)}({first}-{first + len(volts) - 1})\n\n"
            )
            written(
                folder / f"s_{channel}_{first}.csv",
                csv_text(header, (first + np.arange(len(volts))) / RATE_HZ, volts),
            )


WRITERS = {
    "16-bit WAV": lambda folder: wavfile.write(folder / "s.wav", RATE_HZ, COUNTS),
    "float WAV": lambda folder: wavfile.write(folder / "s.wav", RATE_HZ, VOLTS.astype(np.float32)),
    "NPY by moments": lambda folder: np.save(folder / "s.npy", COUNTS),
    "NPY by channels": lambda folder: np.save(folder / "s.npy", np.ascontiguousarray(VOLTS.T).astype(">f8")),
    "NPY resting at 4096": lambda folder: np.save(
        folder / "s.npy", np.asfortranarray(COUNTS + 4096, np.uint16)
    ),
    "CSV with times": lambda folder: written(
        folder / "s.csv",
        csv_text("Time (ms),CH1 (mV),CH2 (mV)\n", np.arange(len(VOLTS)) / 500, *VOLTS.T * 1e3),
    ),
    "bare CSV": lambda folder: written(folder / "s.csv", csv_text("", *VOLTS.T)),
    "AEwin stream export": stream_exports,
}


@pytest.mark.parametrize("kind", WRITERS)
def test_the_same_stream_in_each_format_gives_the_same_hits(tmp_path, kind):
    WRITERS[kind](tmp_path)
    reader, hits, blocks = read(
        tmp_path, **({"sample_rate_hz": RATE_HZ} if "NPY" in kind or "bare" in kind else {})
    )
    np.testing.assert_allclose(hits["time_s"], np.array([3001, 3041, 30_001]) / RATE_HZ)
    assert hits["channel"].tolist() == [1, 2, 1]
    np.testing.assert_allclose(volts_of(blocks)[1], VOLTS[3041 - 128 :, 1][:4096], atol=1e-8)
    assert reader.recording().end_s == pytest.approx(0.08)
    assert any(sentence.startswith("Threshold: 5") for sentence in reader.assumptions)


def test_a_missing_part_of_a_stream_export_is_named(tmp_path):
    stream_exports(tmp_path, (0, 30_000))
    with pytest.raises(InputError, match=r"s_1_30000.csv.*missing"):
        read(tmp_path)


@pytest.mark.parametrize("kind", ["16-bit WAV", "NPY by moments"])
def test_a_cut_stream_gives_its_hits_and_says_where_it_stops(tmp_path, kind):
    WRITERS[kind](tmp_path)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[: -20_000 * 4 + 1])
    reader, hits, _ = read(path)
    assert (len(hits), len(reader.skipped)) == (2, 1)
    assert "20,00" in reader.skipped[0].place


@pytest.mark.parametrize("suffix", [".npy", ".csv"])
def test_a_matrix_has_a_hit_a_row(tmp_path, suffix):
    matrix = np.array([burst(seed=seed) * 1e-6 for seed in range(5)])
    matrix[3, 400:] = np.nan
    np.save(tmp_path / "m.npy", matrix)
    written(tmp_path / "m.csv", csv_text("", *matrix.T).replace("nan", ""))
    _, hits, blocks = read(tmp_path / f"m{suffix}", sample_rate_hz=2e6)
    assert hits["time_s"].tolist() == [0, 1, 2, 3, 4]
    assert blocks[0].waveforms.length.tolist() == [512, 512, 512, 400, 512]
    np.testing.assert_allclose(volts_of(blocks)[4], matrix[4], rtol=1e-6)


def test_a_folder_of_short_files_is_one_recording_and_imports_once(run, tmp_path):
    folder = tmp_path / "hits"
    folder.mkdir()
    for number in (10, 9):
        wavfile.write(folder / f"hit{number}.wav", RATE_HZ, np.column_stack([burst() // number] * 2))
    for _ in range(2):
        assert run("import", tmp_path / "p.h5", folder, "--gain-db", "40")[0] == 0
    with Project(tmp_path / "p.h5") as project:
        hits = project.state.hits
    assert (hits["time_s"].tolist(), hits["channel"].tolist()) == ([0, 0, 1, 1], [1, 2, 1, 2])
    expected = [20 * np.log10(np.abs(burst() // number).max() / 32768 / 100e-6) for number in (9, 9, 10, 10)]
    np.testing.assert_allclose(hits["amplitude_db"], expected, atol=1e-3)


def test_the_layout_can_be_chosen(tmp_path):
    wavfile.write(tmp_path / "s.wav", RATE_HZ, stream([[100, 5000]], 8000))
    assert len(read(tmp_path)[1]) == 1
    assert len(read(tmp_path, layout=RawLayout.STREAM)[1]) == 2


def test_what_is_not_samples_is_refused(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{"a": 1}], object))
    with pytest.raises(InputError, match="holds object"):
        read(tmp_path / "objects.npy")
    np.save(tmp_path / "gap.npy", np.where(np.arange(20_000) == 17_000, np.nan, 0.0))
    with pytest.raises(InputError, match="sample 17,001"):
        read(tmp_path / "gap.npy")
    times = np.delete(np.arange(900), 700) / RATE_HZ
    with pytest.raises(InputError, match=r"row 702.*even steps"):
        read(written(tmp_path / "gap.csv", csv_text("time,volts\n", times, VOLTS[:899, 0])))


def test_evenly_timed_hits_are_still_a_table_of_hits(tmp_path):
    path = written(
        tmp_path / "hits.csv", csv_text("time,amplitude\n", np.arange(99) / 10, 40 + np.arange(99) % 7)
    )
    assert read(path)[0].FORMAT == "hit table"


def test_a_laboratory_layout_is_not_taken_for_a_stream(samples):
    with pytest.raises(InputError, match="not a recording"):
        read(samples / "pencil-breaks" / "220426_20deg_4mm_wave.txt")
