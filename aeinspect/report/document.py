"""The report as pages that can be drawn on screen or written as a PDF."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QFontMetrics,
    QImage,
    QImageReader,
    QPageSize,
    QPainter,
    QPdfWriter,
)

from aeinspect.report import sections
from aeinspect.report.first_page import first_page
from aeinspect.report.pages import BODY, SMALL, STRONG, Flow, Style, rule
from aeinspect.report.wording import WORDING
from aeinspect.survey.arrays import Array
from aeinspect.survey.errors import InputError
from aeinspect.survey.output import replacing, require_suffix
from aeinspect.survey.progress import SILENT, Progress
from aeinspect.survey.version import VERSION
from aeinspect.workflow.assess.assessment import assess
from aeinspect.workflow.assess.sensitivity import sensitivity
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS, is_simulated
from aeinspect.workflow.report_details import REPORT_DETAILS, Paper, ReportDetails, tank_name

_PAGE_SIZES = {Paper.A4: QPageSize.PageSizeId.A4, Paper.LETTER: QPageSize.PageSizeId.Letter}
_PIXELS_AN_INCH, _PDF_DOTS_A_PIXEL = 96, 6
_MARGINS = QMarginsF(60, 84, 60, 60)
_LOGO_BOX, _LOGO_PIXELS = QSizeF(170, 42), QSize(1200, 600)
_WARNING = Style(12, True, "#9B1420")


def read_logo(path: Path) -> Array:
    """Any picture that Qt reads, as the bytes of a PNG of modest size."""
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)
    if reader.format() == b"svg" or reader.size() != reader.size().boundedTo(_LOGO_PIXELS):
        reader.setScaledSize(reader.size().scaled(_LOGO_PIXELS, Qt.AspectRatioMode.KeepAspectRatio))
    image, png = reader.read(), QBuffer()
    if image.isNull():
        raise InputError(
            f"this is not a picture that can be read ({reader.errorString()}). Use a PNG, JPEG or SVG.", path
        )
    image.save(png, "PNG")  # type: ignore[call-overload]
    return np.frombuffer(png.data().data(), np.uint8)


@dataclass(frozen=True)
class Report:
    flow: Flow
    size: QSizeF
    details: ReportDetails
    logo: QImage
    footer: str
    simulated: bool

    def __len__(self) -> int:
        return len(self.flow.pages)

    def draw_page(self, painter: QPainter, number: int) -> None:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        for draw in self.flow.pages[number]:
            draw(painter)
        body, count = self.flow.body, f"Page {number + 1} of {len(self)}"
        rule(painter, body.left(), body.right(), body.top() - 10)
        names = STRONG.wrap(self.details.company, body.width() - _LOGO_BOX.width() - 10)[:3]
        for line, name in enumerate(names, -len(names)):
            STRONG.write(painter, body.left(), body.top() - 14 + line * STRONG.line, name)
        if not self.logo.isNull():
            size = QSizeF(self.logo.size()).scaled(_LOGO_BOX, Qt.AspectRatioMode.KeepAspectRatio)
            corner = QPointF(body.right() - size.width(), body.top() - 14 - size.height())
            painter.drawImage(QRectF(corner, size), self.logo)
        rule(painter, body.left(), body.right(), body.bottom() + 8)
        SMALL.write(painter, body.left(), body.bottom() + 11, SMALL.wrap(self.footer, body.width() - 90)[0])
        SMALL.write(painter, body.right() - SMALL.width(count), body.bottom() + 11, count)
        if self.simulated:
            left = body.center().x() - _WARNING.width(WORDING["simulated"]) / 2
            _WARNING.write(painter, left, body.bottom() + 26, WORDING["simulated"])

    def page_image(self, number: int, scale: float) -> QImage:
        image = QImage((self.size * scale).toSize(), QImage.Format.Format_RGB32)
        image.fill(QColor("white"))
        with QPainter(image) as painter:
            painter.scale(scale, scale)
            self.draw_page(painter, number)
        return image

    def write(self, path: Path, progress: Progress = SILENT) -> None:
        self._require_glyphs(path)
        pdf = QBuffer()
        pdf.open(QBuffer.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(pdf)
        writer.setTitle(self.footer)
        writer.setCreator(f"aeinspect {VERSION}")
        writer.setPageSize(QPageSize(_PAGE_SIZES[self.details.paper]))
        writer.setPageMargins(QMarginsF())
        writer.setResolution(_PIXELS_AN_INCH * _PDF_DOTS_A_PIXEL)
        with QPainter(writer) as painter:
            painter.scale(_PDF_DOTS_A_PIXEL, _PDF_DOTS_A_PIXEL)
            for number in progress.over(range(len(self)), "Writing the report"):
                if number:
                    writer.newPage()
                self.draw_page(painter, number)
        # Through memory, since Qt does not report a write that fails.
        with replacing(path, ".pdf") as partial:
            partial.write_bytes(pdf.data().data())

    def _require_glyphs(self, path: Path) -> None:
        """A client's name printed as empty boxes is worse than no report."""
        metrics, used = QFontMetrics(BODY.font), set("".join([*self.flow.texts, self.details.company]))
        if lacking := sorted(
            each for each in used if each.isprintable() and not metrics.inFontUcs4(ord(each))
        ):
            raise InputError(
                f"no font on this computer has {' '.join(lacking[:8])}. Install one that does.", path
            )


def build_report(
    project: Project, details: ReportDetails | None = None, progress: Progress = SILENT
) -> Report:
    """Locates first if the events are stale. It needs a QGuiApplication, but any thread will do."""
    if not project.state.get(RECORDINGS):
        raise InputError("there is nothing to report on. Import a recording first.", project.path)
    if not QFontDatabase.families():
        raise InputError(
            "A report needs a font, and this computer has none. Install one, such as DejaVu Sans."
        )
    assess(project, progress.part(0, 0.6))
    state = project.state
    details = details or state.get(REPORT_DETAILS)
    tried = sensitivity(state, progress.part(0.6, 0.9))
    size = QPageSize(_PAGE_SIZES[details.paper]).size(QPageSize.Unit.Inch) * _PIXELS_AN_INCH
    flow = Flow(QRectF(QPointF(), size).marginsRemoved(_MARGINS))
    more_findings = first_page(flow, state, details, tried)
    flow.new_page()
    if more_findings:
        flow.heading("Findings, continued")
        flow.bullets(more_findings)
    sections.results(flow, state)
    progress.update(0.95, "Laying out the pages")
    sections.grade(flow, state, tried)
    sections.review(flow, state)
    sections.validity(flow, state)
    sections.model(flow, state)
    sections.set_up(flow, state, details)
    sections.provenance(flow, state)
    logo = QImage() if details.logo is None else QImage.fromData(details.logo.tobytes(), "PNG")  # type: ignore[arg-type]
    footer = " · ".join(filter(None, (details.number, tank_name(state, details), WORDING["title"])))
    return Report(flow, size, details, logo, footer, is_simulated(state))


def write_report(
    project: Project, path: Path, details: ReportDetails | None = None, progress: Progress = SILENT
) -> int:
    """Returns the number of pages."""
    require_suffix(path, ".pdf")
    report = build_report(project, details, progress.part(0, 0.8))
    report.write(path, progress.part(0.8, 1))
    return len(report)
