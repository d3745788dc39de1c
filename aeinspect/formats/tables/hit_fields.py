"""The headings and units under which instruments and people list the columns of hits."""

import numpy as np

from aeinspect.formats.tables.headings import CHANNEL, FREQUENCY, TIME, VOLTAGE, Field, Units, Vocabulary
from aeinspect.survey.arrays import Floats

# A level is in dB, or else a voltage at the sensor.
_LEVEL: Units = {"dB": 1, **VOLTAGE}
# Vallen's energy unit, 1e-14 V²s, is one attojoule into 10 kΩ.
_ENERGY: Units = {"aJ": 1e-18, "eu": 1e-18, "fJ": 1e-15, "pJ": 1e-12, "nJ": 1e-9, "J": 1}
_STRENGTH: Units = {"pVs": 1e-12, "nVs": 1e-9, "µVs": 1e-6, "Vs": 1}
_QUIET_START_S = 60.0

HIT_FIELDS = (
    Field(
        "time_s",
        "time hittime arrivaltime timeoftest testtime elapsedtime ssssssssmmmuuun dddhhmmssmmmuuun "
        "hhmmssmmmuuun timestamp datetime arrival seconds t zeit 时间 到达时间",
        TIME,
    ),
    CHANNEL,
    Field("amplitude_db", "amplitude amp peakamplitude ampl maxamplitude 幅值 幅度", _LEVEL),
    Field("counts", "counts coun cnts count ringdowncounts ringdowncount aecounts 计数 振铃计数"),
    Field("duration_s", "duration dur dauer 持续时间", TIME),
    Field("rise_time_s", "risetime rise anstiegszeit 上升时间", TIME),
    Field("energy_j", "absenergy absoluteenergy trueenergy 绝对能量 energy energie 能量", _ENERGY),
    Field("energy_counts", "energycounts ener marse"),
    Field(
        "average_frequency_hz", "averagefrequency afrq avgfrequency avgfreq averagefreq 平均频率", FREQUENCY
    ),
    Field("peak_frequency_hz", "peakfrequency pfrq peakfreq 峰值频率 峰频", FREQUENCY),
    Field("centroid_frequency_hz", "centroidfrequency frequencycentroid frqc cfrq 中心频率", FREQUENCY),
    Field("reverberation_frequency_hz", "reverberationfrequency rfrq", FREQUENCY),
    Field("initiation_frequency_hz", "initiationfrequency ifrq", FREQUENCY),
    Field("counts_to_peak", "countstopeak pcnts"),
    Field("signal_strength_vs", "signalstrength sigstrngth sigstrength 信号强度", _STRENGTH),
    Field("threshold_db", "threshold thr 门槛", _LEVEL),
    Field("asl_db", "asl averagesignallevel", _LEVEL),
    Field("rms_v", "rms", VOLTAGE),
    Field("lost_hits", "losthits"),
    *(Field(f"parametric_{n}_v", f"parametric{n} para{n}", VOLTAGE) for n in range(9)),
    *(
        Field(f"partial_power_{n}_percent", f"partialpower{n} partialpower{n}percent freqpp{n}")
        for n in range(1, 5)
    ),
)
HIT_VOCABULARY = Vocabulary([*HIT_FIELDS, Field("recording", "recording"), Field("day", "ddd")])


def usual_unit(field: Field) -> str:
    """The one that AEwin lists it in."""
    if field.name == "time_s":
        return "s"
    return next((unit for unit in ("dB", "µs", "kHz", "aJ", "pVs", "V") if unit in field.units), "")


def in_si(field: Field, unit: str, values: Floats) -> Floats:
    size = field.units.get(unit, 1)
    if "dB" in field.units and unit != "dB":
        return 20 * np.log10(np.where(values != 0, np.abs(values), np.nan) * (size / VOLTAGE["µV"]))
    return values if size == 1 else values * size


def start_of(earliest_s: float) -> float:
    """When listening began. A list that begins late is an excerpt, and the time before it was not quiet."""
    return 0.0 if 0 <= earliest_s < _QUIET_START_S or earliest_s == np.inf else earliest_s
