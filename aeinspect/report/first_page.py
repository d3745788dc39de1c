"""Page one, which stands alone: verdict, map and findings."""

import math
from datetime import date
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from aeinspect.assess.verdict import Validity
from aeinspect.plots.floor_scenes import finding_map
from aeinspect.report.figures import draw_bars, draw_maps
from aeinspect.report.pages import CELL, HEADING, MUTED, SMALL, Flow, Style, rule
from aeinspect.report.wording import WORDING
from aeinspect.survey.wording import minutes_text
from aeinspect.workflow.assess.assessment import assessment
from aeinspect.workflow.assess.sensitivity import Sensitivity
from aeinspect.workflow.assess.summary import Summary, summary, unreviewed_text
from aeinspect.workflow.locating import current_events
from aeinspect.workflow.recordings import RECORDINGS
from aeinspect.workflow.report_details import TEXT_FIELDS, ReportDetails, tank_name
from aeinspect.workflow.state import State

_TITLE = Style(21, True)
_VERDICT_COLOURS = {
    Validity.VALID: ("#14622F", "#DDF2E2"),
    Validity.QUALIFIED: ("#6E4300", "#FFF0C7"),
    Validity.NOT_VALID: ("#9B1420", "#FDE0E1"),
}
_SIGNATURES_HEIGHT = 62.0
_LEAST_MAP, _MOST_MAP = 230.0, 430.0
_MORE = "The findings go on overleaf."


def first_page(flow: Flow, state: State, details: ReportDetails, tried: Sensitivity) -> tuple[str, ...]:
    """Returns the findings that did not fit."""
    said, assessed = summary(state), assessment(state)
    days = sorted({f"{each.started:%Y-%m-%d}" for each in state.get(RECORDINGS) if each.started})
    flow.paragraph(WORDING["title"], _TITLE)
    facts = [
        ("Tank", tank_name(state, details) or "not named"),
        ("Report number", details.number or "not given"),
        ("Client", details.client or "not given"),
        ("Test date", " to ".join(dict.fromkeys(days[:1] + days[-1:])) or "not recorded"),
        ("Site", details.site),
        ("Valid time", f"{minutes_text(assessed.valid_s)} of {minutes_text(assessed.recorded_s)}"),
        ("Issued", f"{date.today():%Y-%m-%d}"),
    ]
    flow.facts(facts, pairs_a_row=2)
    _verdict(flow, said)

    unreviewed = [f"Not reviewed by an analyst: {text}."] if (text := unreviewed_text(state)) else []
    told = (*assessed.verdict.faults, *said.findings, *[tried.sentence] * (tried.survives is False))
    # A leak must not be what is pushed to the next page.
    findings = sorted(
        (*told, *assessed.verdict.reservations, *unreviewed),
        key=lambda sentence: (
            not assessed.leaks.indications or not sentence.startswith((assessed.leaks.statement, "Leak"))
        ),
    )
    note_height = SMALL.line * len(SMALL.wrap(WORDING["first_page_note"], flow.body.width())) + 6
    room = flow.room - _SIGNATURES_HEIGHT - note_height - HEADING.line - 24
    fitting = len(findings)
    while (
        fitting
        and flow.bullets_height([*findings[:fitting], *[_MORE] * (fitting < len(findings))])
        > room - _LEAST_MAP
    ):
        fitting -= 1
    shown = [*findings[:fitting], *[_MORE] * (fitting < len(findings))]
    _overview(flow, state, min(_MOST_MAP, max(_LEAST_MAP, room - flow.bullets_height(shown))))
    flow.heading("Findings", keep=0)
    flow.bullets(shown)
    flow.y = max(flow.y, flow.body.bottom() - _SIGNATURES_HEIGHT - note_height)
    flow.paragraph(WORDING["first_page_note"], SMALL)
    flow.texts += [details.author, details.reviewer, details.approver]
    flow.figure(_SIGNATURES_HEIGHT - 4, partial(_draw_signatures, details=details))
    return tuple(findings[fitting:])


def _verdict(flow: Flow, said: Summary) -> None:
    ink, paper = _VERDICT_COLOURS[said.concern]
    style = Style(15, True, ink)
    lines = style.wrap(said.headline, flow.body.width() - 20)
    flow.shade(len(lines) * style.line + 14, paper)
    for number, line in enumerate(lines):
        flow.write(flow.body.left() + 10, flow.y + 6 + number * style.line, line, style)
    flow.y += len(lines) * style.line + 22


def _overview(flow: Flow, state: State, height: float) -> None:
    assessed = assessment(state)
    rates = {
        str(each.channel or "all"): each.hits_per_hour
        for each in assessed.channels
        if not math.isnan(each.hits_per_hour)
    }
    if (events := current_events(state)) is not None:
        scene = finding_map(state, events)
        origin = "centre" if scene.tank.floor.is_round else "south-west corner"
        title = f"Noise removed. C: cluster. L: leak indication. Positions are from the {origin}."
        flow.figure(height, partial(draw_maps, maps=[(title, scene)]))
        return
    flow.paragraph("There is no map, because the events were not located.", Style(colour=MUTED))
    if rates:
        bars = partial(draw_bars, bars=rates, x_title="Channel", y_title="Counted hits per valid hour")
        flow.figure(min(height - 20, 280), bars)


def _draw_signatures(painter: QPainter, area: QRectF, details: ReportDetails) -> None:
    width = area.width() / 3
    for index, field in enumerate(("author", "reviewer", "approver")):
        left, line_y = area.left() + index * width, area.bottom() - 2 * CELL.line
        rule(painter, left, left + width - 16, line_y, MUTED)
        for number, line in enumerate(
            CELL.wrap(f"{TEXT_FIELDS[field]}: {getattr(details, field)}", width - 16)
        ):
            CELL.write(painter, left, line_y + 2 + number * CELL.line, line)
