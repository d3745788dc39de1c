"""The pages after the first: the evidence behind it."""

from functools import partial

from aeinspect.plots.floor_drawing import FloorScene
from aeinspect.plots.floor_scenes import (
    density_grid,
    event_scene,
    finding_map,
    highest_density,
    shown_events,
)
from aeinspect.report.figures import draw_curve, draw_maps
from aeinspect.report.pages import SMALL, STRONG, Flow
from aeinspect.report.wording import WORDING
from aeinspect.survey.version import VERSION
from aeinspect.survey.wording import minutes_text
from aeinspect.workflow import assessment_tables as tables
from aeinspect.workflow.assess.activity import activity
from aeinspect.workflow.assess.assessment import assessment
from aeinspect.workflow.assess.decisions import DECISIONS, Ruling
from aeinspect.workflow.assess.findings import density
from aeinspect.workflow.assess.review import review_queue
from aeinspect.workflow.assess.sensitivity import Sensitivity
from aeinspect.workflow.assess.settings import ASSESS_SETTINGS
from aeinspect.workflow.assess.summary import summary
from aeinspect.workflow.classifying import CLASSIFICATION, classifying_model, prediction_status
from aeinspect.workflow.clock import timeline_clock_text
from aeinspect.workflow.filtering import FILTER
from aeinspect.workflow.locating import LOCATE_SETTINGS, current_events, locating_summary
from aeinspect.workflow.models import loss_sentence
from aeinspect.workflow.overview import recording_details
from aeinspect.workflow.recordings import RECORDINGS
from aeinspect.workflow.report_details import ReportDetails
from aeinspect.workflow.sensor_checks import Stage, check_results
from aeinspect.workflow.state import State
from aeinspect.workflow.tank_setup import TANK

_MAP_HEIGHT = 350.0
_NOT_RECORDED = "not recorded"


def results(flow: Flow, state: State) -> None:
    assessed, events = assessment(state), current_events(state)
    if events is not None:
        flow.heading("Maps of the floor", keep=_MAP_HEIGHT + 50)
        flow.paragraph(f"{locating_summary(state)} {assessed.noise_sentence}")
        sides = {"Raw": True, "Noise removed": False}
        scenes = (
            event_scene(state, events, shown_events(state, raw=True), raw=True),
            finding_map(state, events),
        )
        maps = list(zip(sides, scenes, strict=True))
        flow.figure(_MAP_HEIGHT, partial(draw_maps, maps=maps))
        densities = [each for raw in sides.values() if (each := density(state, raw))]
        if assessed.valid_s and assessed.raw_events:
            grids = [density_grid(each, highest_density(*densities)) for each in densities]
            shaded = [
                (f"{title}: density", FloorScene(scene.tank, grid=grid))
                for (title, scene), grid in zip(maps, grids, strict=True)
            ]
            flow.figure(_MAP_HEIGHT, partial(draw_maps, maps=shaded))
    flow.heading("Leaks")
    flow.paragraph(assessed.leaks.statement)
    flow.table(tables.leak_table(assessed))
    if events is not None:
        flow.heading("Clusters")
        flow.paragraph(assessed.activity_sentence)
        flow.table(tables.cluster_table(assessed))
        flow.paragraph(WORDING["cluster_note"] * bool(assessed.clusters), SMALL)
    if assessed.channels:
        flow.heading("Activity by channel and over time", keep=120)
        flow.table(tables.channel_table(assessed))
        flow.paragraph(WORDING["channel_note"] * bool(assessed.counted_events), SMALL)
    if assessed.valid_s and assessed.counted_hits:
        curve = activity(state).curve
        x_title, y_title = "Valid time (min)", "Counted hits so far"
        flow.figure(
            170, partial(draw_curve, x=curve.valid_s / 60, y=curve.hits, x_title=x_title, y_title=y_title)
        )


def grade(flow: Flow, state: State, tried: Sensitivity) -> None:
    assessed = assessment(state)
    flow.heading("Grade", keep=110)
    flow.paragraph(assessed.grade.sentence)
    if profile := assessed.profile:
        located, by_channel = (
            "; ".join(f"{limit:,.10g}" for limit in each)
            for each in (profile.located_limits, profile.channel_limits)
        )
        circle = (
            f"{located} events per valid hour in a circle of {100 * profile.circle_share:g}% of the diameter"
        )
        flow.facts(
            [
                ("Profile", profile.name),
                ("Source", profile.source),
                ("Grades, best first", ", ".join(profile.grades)),
                ("Limits", located and circle),
                ("Limits", by_channel and f"{by_channel} hits per valid hour on the busiest channel"),
            ]
        )
    flow.paragraph(tried.sentence)
    flow.table(tables.sensitivity_table(tried))


def validity(flow: Flow, state: State) -> None:
    assessed, checks = assessment(state), check_results(state)
    flow.heading("Validity of the test")
    time = f"{minutes_text(assessed.valid_s)} of {minutes_text(assessed.recorded_s)} recorded are valid"
    flow.paragraph(f"{assessed.verdict.validity}. Planned: {minutes_text(assessed.planned_s)}; {time}.")
    flow.bullets(assessed.verdict.reasons)
    flow.heading("Sensor checks", keep=110)
    summaries = {each.stage: each.summary for each in checks}
    flow.bullets(
        [
            summaries.get(stage, f"No sensor check {stage} the test is on record.")
            for stage in (Stage.BEFORE, Stage.AFTER)
        ]
    )
    flow.table(tables.check_table(checks))
    flow.heading("Periods left out")
    lost = [
        (f"{p.start_s:,.1f}", f"{p.end_s:,.1f}", timeline_clock_text(state, p.start_s), p.reason)
        for p in assessed.lost_periods
    ]
    flow.table(tables.TextTable(("From (s)", "To (s)", "Began at", "Reason"), lost).without_empty_columns())
    flow.paragraph("" if lost else "None.")
    flow.heading("From raw hits to counted events", keep=150)
    flow.table(tables.ledger_table(assessed))


def model(flow: Flow, state: State) -> None:
    flow.heading("The model that removed noise")
    used, done = classifying_model(state), state.get(CLASSIFICATION)
    if done is None:
        flow.paragraph("No model was used.")
        return
    flow.paragraph(prediction_status(state), STRONG)
    if used:
        flow.bullets(
            [
                f'"{used.name}". {used.description}',
                used.data,
                used.trust,
                loss_sentence(used),
                *used.cleaning[:1],
                *used.warnings,
                *done.warnings,
            ]
        )
        scores = used.scores
        rows = [
            (
                each.name,
                f"{scores.hits[i]:,}",
                *(f"{measure[i]:.1%}" for measure in (scores.precision, scores.recall, scores.f1)),
            )
            for i, each in enumerate(used.classes)
        ]
        flow.table(tables.TextTable(("Class", "Held-out hits", "Precision", "Recall", "F1"), rows))


def review(flow: Flow, state: State) -> None:
    queue = review_queue(state)
    if not queue:
        return
    flow.heading("The analyst's review")
    reviewed = sum(item.decision is not None for item in queue)
    flow.paragraph(
        f"Leak indications, clusters and doubtful events reviewed: {reviewed:,} of {len(queue):,}."
    )
    noted = [d for d in state.get(DECISIONS) if d.ruling == Ruling.ACCEPTED and d.note]
    flow.bullets(
        [
            *summary(state).overrulings,
            *(f"Accepted ({d.who}, {d.when[:10]}). {d.description} Note: {d.note}" for d in noted),
        ]
    )


def set_up(flow: Flow, state: State, details: ReportDetails) -> None:
    tank, settings = state.get(TANK), state.get(ASSESS_SETTINGS)
    flow.heading("Tank and conditions", keep=130)
    facts = [("Floor", _NOT_RECORDED), ("Product", _NOT_RECORDED)]
    if tank:
        floor = tank.floor
        facts = [
            (
                "Floor",
                f"round, {floor.width_m:g} m across"
                if floor.is_round
                else f"{floor.width_m:g} m by {floor.length_m:g} m",
            ),
            ("Product", tank.product or _NOT_RECORDED),
            ("Level", _NOT_RECORDED if tank.level_m is None else f"{tank.level_m:g} m"),
            ("Temperature", _NOT_RECORDED if tank.temperature_c is None else f"{tank.temperature_c:g} °C"),
            ("Speed of sound", ", ".join(filter(None, (f"{tank.speed_m_per_s:,g} m/s", tank.speed_origin)))),
            (
                "Arrivals",
                "picked from waveforms" if state.get(LOCATE_SETTINGS).repick else "threshold crossings",
            ),
            ("Cluster circle", f"{100 * settings.cluster_share:g}% of the diameter"),
            ("Three-sensor events", "counted" if settings.count_three_sensor_events else "not counted"),
        ]
    conditions = [
        ("Weather", details.weather or _NOT_RECORDED),
        ("Roof", details.roof),
        ("Sludge", details.sludge),
    ]
    flow.facts([*facts, *conditions, ("Filter", state.get(FILTER).describe()), ("Remarks", details.remarks)])
    if tank and tank.sensors:
        flow.heading("Sensors", keep=280)
        flow.figure(280, partial(draw_maps, maps=[("", FloorScene(tank))]))
        rows = [
            (
                str(s.channel),
                f"{s.x_m:z.2f}",
                f"{s.y_m:z.2f}",
                f"{s.height_m:.2f}",
                s.role + ", not used" * (not s.enabled),
            )
            for s in tank.sensors
        ]
        flow.table(tables.TextTable(("Channel", "East (m)", "North (m)", "Height (m)", "Role"), rows))


def provenance(flow: Flow, state: State) -> None:
    flow.heading("Limitations", keep=110)
    flow.bullets(WORDING["limitations"])
    flow.heading("Terms", keep=110)
    flow.facts(list(WORDING["terms"].items()))
    flow.heading("Recordings and settings", keep=130)
    for recording in state.get(RECORDINGS):
        flow.need(90)
        flow.paragraph(recording.shown_name, STRONG)
        flow.facts(recording_details(recording, with_markers=False))
    flow.paragraph(f"Analysed with aeinspect {VERSION}.", SMALL)
