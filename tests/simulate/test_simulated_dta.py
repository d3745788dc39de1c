import MistrasDTA
import numpy as np
import pytest

from aeinspect.simulate.dta import encode, footer, header, write_dta
from aeinspect.simulate.scenario import Instrument, Period, Scenario, ring_tank
from aeinspect.simulate.simulation import Simulation
from aeinspect.workflow.importing import import_paths
from aeinspect.workflow.recordings import RECORDINGS


@pytest.fixture(scope="module")
def simulation():
    # Long enough for the clock to need more than 32 bits.
    return Simulation(Scenario(ring_tank(), [Period(2000)], {"corrosion": 0.01}))


def test_another_reader_finds_the_same_hits_and_waveforms(simulation, tmp_path):
    write_dta(tmp_path / "a.DTA", simulation, 0.5)
    records, waveforms = MistrasDTA.read_bin(tmp_path / "a.DTA")
    block = simulation.block(0, len(simulation), 0.5)
    assert records["SSSSSSSS.mmmuuun"] == pytest.approx(block.hits["time_s"], abs=2e-7)
    assert records["CH"].tolist() == block.hits["channel"].tolist()
    for theirs, ours, scale in (
        ("AMP", "amplitude_db", 1),
        ("RISE", "rise_time_s", 1e6),
        ("DURATION", "duration_s", 1e6),
        ("P-FRQ", "peak_frequency_hz", 1e-3),
        ("ABS-ENERGY", "energy_j", 1e18),
    ):
        assert records[theirs] == pytest.approx(block.hits[ours] * scale, abs=0.51, rel=1e-5)
    assert len(waveforms) == len(block.waveforms)
    times_us, preamp_volts = MistrasDTA.get_waveform_data(waveforms[3])
    assert times_us[0] == pytest.approx(-256)
    assert preamp_volts / 10 ** (46 / 20) == pytest.approx(block.waveforms.volts(3)[: len(preamp_volts)])


def test_it_imports_as_simulated_with_its_settings(simulation, project, tmp_path):
    write_dta(tmp_path / "a.DTA", simulation)
    import_paths(project, [tmp_path / "a.DTA"])
    (recording,) = project.state.get(RECORDINGS)
    assert recording.simulated
    assert (recording.end_s, recording.acquisition.hlt_s) == pytest.approx((2000, 0.02))
    rows = np.array([7])
    assert project.waveforms(rows).volts(0) == pytest.approx(simulation.waveforms(rows).volts(0))


def test_a_file_grown_in_any_steps_is_the_same_file(simulation, tmp_path):
    write_dta(tmp_path / "a.DTA", simulation, 0.3)
    steps = [encode(simulation.block(start, start + 7, 0.3)) for start in range(0, len(simulation), 7)]
    assert b"".join([header(simulation), *steps, footer(simulation)]) == (tmp_path / "a.DTA").read_bytes()


def test_settings_that_the_format_cannot_hold_are_refused():
    with pytest.raises(ValueError, match="1,024"):
        header(Simulation(Scenario(ring_tank(), [Period(1)], instrument=Instrument(samples=1000))))
