"""The PDF, read back with PDFium."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pypdfium2
import pytest

from aeinspect.simulate.scenario import Patch, Period, Scenario, ring_tank
from aeinspect.survey.bundled import RESOURCES
from aeinspect.survey.hits import Hits
from aeinspect.survey.recording import Block, Recording
from aeinspect.workflow.assess.findings import clusters
from aeinspect.workflow.assess.settings import AssessSettings, set_assess_settings
from aeinspect.workflow.filtering import change_filter
from aeinspect.workflow.importing import store_recording
from aeinspect.workflow.project import Project
from aeinspect.workflow.tank_setup import set_tank
from tests.assess.surveys import surveyed as simulate_into

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.fixture
def report(run, tmp_path):
    def pages_of(project, *options):
        status, _, errors = run("report", project, tmp_path / "report.pdf", *options)
        assert (status, errors) == (0, "")
        document = pypdfium2.PdfDocument((tmp_path / "report.pdf").read_bytes())
        for page in document:
            text, (width, height) = page.get_textpage(), page.get_size()
            boxes = np.array([text.get_rect(index) for index in range(text.count_rects())])
            assert (
                boxes[:, :2].min() > 10 and boxes[:, 2].max() < width - 30 and boxes[:, 3].max() < height - 10
            )
        return [" ".join(page.get_textpage().get_text_range().split()) for page in document], document

    return pages_of


def test_the_demos_report_has_all_its_parts_and_is_marked_simulated(report, surveyed, tmp_path):
    name, logo = "中国<b>石化</b> & Söhne", RESOURCES / "icons" / "aeinspect.svg"
    project = shutil.copy(surveyed, tmp_path)
    pages, document = report(
        project, "--company", name, "--client", "=A1 <i>", "--logo", logo, "--paper", "letter"
    )
    assert document[0].get_size() == pytest.approx((612, 792), abs=1)
    assert all("SIMULATED" in page and name in page for page in pages)
    for part in (
        "Test valid",
        "1 leak indication",
        "Cluster 1:",
        "=A1 <i>",
        "Reviewer:",
        "measures no thickness",
        " N ",
    ):
        assert part in pages[0]
    for part in (
        "Sensor check after",
        "Labelled rain",
        "Classed as noise",
        "held-out",
        "1,482 m/s",
        "Limitations",
        "HDT",
    ):
        assert part in " ".join(pages[1:])
    pictures = [each for each in document[0].get_objects() if isinstance(each, pypdfium2.PdfImage)]
    assert len(pictures) == 1, "the map is drawn as vectors, and only the logo is a picture"


def test_a_filter_that_lowers_the_figures_is_on_page_one(report, surveyed, tmp_path):
    with Project(shutil.copy(surveyed, tmp_path / "copy.h5")) as project:
        change_filter(project, amplitude_db=(45, None))
    assert re.search(r"Hits filtered.*amplitude from 45 dB", report(project.path)[0][0])


def test_the_real_listing_has_a_report_without_tank_waveforms_or_model(report, run, samples, tmp_path):
    run("import", tmp_path / "tank.h5", samples / "aewin-text" / "mistras-tank-sample-1.txt")
    pages, document = report(tmp_path / "tank.h5")
    assert document[0].get_size() == pytest.approx((595, 842), abs=1)
    assert "Events not located" in pages[0] and "Counted hits per valid hour" in pages[0]
    assert "No model was used" in " ".join(pages) and "SIMULATED" not in " ".join(pages)
    assert re.search(r"SHA-256 [0-9a-f]{32}", " ".join(pages))


@pytest.mark.parametrize("times_s", [[], [5.0, 900.0]])
def test_a_survey_with_no_events_says_so(report, project, times_s):
    hits = Hits({"time_s": times_s, "channel": np.ones(len(times_s))})
    store_recording(project, Recording("quiet", "table", 0, 3600), [Block(hits)])
    set_tank(project, ring_tank())
    project.close()
    first = report(project.path, "--remarks", "long " * 2500)[0][0]
    assert "0 clusters" in first and "No sensor check" in first and "Test valid." not in first


def test_two_hundred_clusters_are_all_listed_and_page_one_stays_one_page(report, project):
    places = [(x, y) for x in np.arange(-42, 43, 5.0) for y in np.arange(-42, 43, 5.0) if np.hypot(x, y) < 42]
    patches = [Patch(x, y, 0.1) for x, y in places[:200]]
    scenario = Scenario(
        ring_tank(100, 24), [Period(2000, {"corrosion": 2.5})], {}, patches=patches, scattered=0.02
    )
    simulate_into(project, replace(scenario, loudness_db=20))
    set_assess_settings(project, AssessSettings(cluster_share=0.02))
    project.close()
    pages, _ = report(project.path)
    with Project(project.path) as reopened:
        count = len(clusters(reopened.state))
    assert count >= 195 and f"{count} clusters" in pages[0] and "Approver" in pages[0]
    assert all(re.search(rf"C{number} -?\d+\.\d\d", " ".join(pages[1:])) for number in range(1, count + 1))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["out.h5"], "must end in .pdf"),
        (["no folder/out.pdf"], "cannot be written"),
        (["out.pdf", "--logo", __file__], "not a picture"),
        (["out.pdf", "--client", "\U0001e900"], "no font"),
    ],
)
def test_a_report_that_cannot_be_right_is_refused(run, project, tmp_path, monkeypatch, words, cause):
    store_recording(project, Recording("quiet", "table", 0, 60), [])
    monkeypatch.chdir(tmp_path)
    status, _, errors = run("report", project.path, *words)
    assert status == 1 and cause in errors and [path.name for path in tmp_path.iterdir()] == ["survey.h5"]
