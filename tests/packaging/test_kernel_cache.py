import importlib.util
import sys

import pytest

from aeinspect.survey.compiled import kernel

SOURCE = "def doubled(value):\n    return 2 * value\n"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Load the kernel afresh, as a new run of the program would."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    source = tmp_path / "doubling.py"
    source.write_text(SOURCE)

    def load():
        specification = importlib.util.spec_from_file_location("doubling", source)
        module = importlib.util.module_from_spec(specification)
        monkeypatch.setitem(sys.modules, "doubling", module)
        specification.loader.exec_module(module)
        return kernel()(module.doubled)

    return load


def zero_machine_code(data):
    """Leaves the file readable, so that only a checksum can tell."""
    at = max(data.find(magic) for magic in (b"\x7fELF", b"\xcf\xfa\xed\xfe")) + 200
    return data[:at] + bytes(256) + data[at + 256 :]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("nbi", lambda data: b""),
        ("nbi", lambda data: data[: len(data) // 2]),
        ("nbc", lambda data: b""),
        ("nbc", lambda data: data[::-1]),
        ("nbc", zero_machine_code),
    ],
    ids=["empty index", "half an index", "empty code", "garbage", "zeros in the code"],
)
def test_a_damaged_cache_is_compiled_again_and_mended(start, tmp_path, suffix, damage):
    assert start()(21) == 42
    [file] = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    damaged, mended = start(), start()
    assert (damaged(21), mended(21)) == (42, 42)
    assert not damaged.stats.cache_hits
    assert mended.stats.cache_hits


def test_code_saved_for_other_types_is_not_run(start, tmp_path):
    first = start()
    assert (first(21), first(0.25)) == (42, 0.5)
    for_integers, for_floats = sorted(tmp_path.rglob("*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    assert start()(0.25) == 0.5


def test_a_kernel_runs_when_its_cache_cannot_be_written(start, tmp_path):
    start()(21)
    [index] = tmp_path.rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert start()(21) == 42
