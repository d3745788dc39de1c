import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# As the program sets them, which here would be too late.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("PYSIDE6_OPTION_LAZY", "0")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SAMPLES = Path(__file__).resolve().parents[2] / "shared" / "samples"


@pytest.fixture(scope="session")
def samples():
    """The folder of real recordings, which lies beside the checkout."""
    if not SAMPLES.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{SAMPLES} is absent")
    return SAMPLES


@pytest.fixture
def project(tmp_path):
    from aeinspect.workflow.project import Project

    with Project.create(tmp_path / "survey.h5") as created:
        yield created


@pytest.fixture(scope="session")
def surveyed(tmp_path_factory):
    """The simulated demo, trained, classified and located. Copy it before changing it."""
    from aeinspect.cli import main

    path = str(tmp_path_factory.mktemp("demo") / "demo.h5")
    for words in (
        ["demo", "--save", path],
        ["train", path, "--name", "auto"],
        ["classify", path, "--model", "auto"],
        ["locate", path],
    ):
        assert main(words) == 0
    return Path(path)


@pytest.fixture
def run(capsys):
    """Run a command; return its exit status, standard output and standard error."""
    from aeinspect.cli import main

    def run_command(*words):
        capsys.readouterr()
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return run_command


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report
