"""The assessment as tables of text, which read the same in the window and in the report."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from aeinspect.assess.grading import NOT_GRADED
from aeinspect.survey.hits import NO_CHANNEL
from aeinspect.survey.wording import rate_text
from aeinspect.workflow.assess.assessment import Assessment
from aeinspect.workflow.assess.sensitivity import Sensitivity
from aeinspect.workflow.sensor_checks import CheckResult


@dataclass(frozen=True)
class TextTable:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]

    def without_empty_columns(self) -> "TextTable":
        kept = [
            index
            for index in range(len(self.headings))
            if any(row[index] for row in self.rows) or not self.rows
        ]
        return TextTable([self.headings[i] for i in kept], [[row[i] for i in kept] for row in self.rows])


def _rate(rate: float) -> str:
    return "" if math.isnan(rate) else rate_text(rate)


def _energy(energy_j: float) -> str:
    return "" if math.isnan(energy_j) else f"{float(f'{energy_j * 1e18:.3g}'):,.10g}"


def cluster_table(assessed: Assessment) -> TextTable:
    # A plate needs millimetres where a tank needs centimetres.
    decimals = 2 if any(cluster.radius_m >= 0.05 for cluster in assessed.clusters) else 3
    rows = [
        (
            each.mark,
            *(f"{metres:.{decimals}f}" for metres in (each.x_m, each.y_m, each.radius_m)),
            f"{each.events:,}",
            _rate(each.events_per_hour),
            each.grade,
            _energy(each.energy_j),
            each.mix_text,
        )
        for each in assessed.clusters
    ]
    headings = (
        "No.",
        "East (m)",
        "North (m)",
        "Radius (m)",
        "Events",
        "Per hour",
        "Grade",
        "Energy (aJ)",
        "Classes",
    )
    return TextTable(headings, rows).without_empty_columns()


def leak_table(assessed: Assessment) -> TextTable:
    rows = [
        (f"L{e.number}", f"{e.start_s:,.0f} to {e.end_s:,.0f}", e.sentence)
        for e in assessed.leaks.indications
    ]
    return TextTable(("No.", "Time (s)", "Indication"), rows)


def channel_table(assessed: Assessment) -> TextTable:
    health = {each.channel: "no hits" if each.is_unheard else str(each.condition) for each in assessed.health}
    rows = [
        (
            "none" if each.channel == NO_CHANNEL else str(each.channel),
            f"{each.recorded_hits:,}",
            f"{each.counted_hits:,}",
            _rate(each.hits_per_hour),
            _rate(each.unlocated_per_hour),
            _energy(each.energy_j),
            ", ".join(filter(None, [health.get(each.channel, ""), "not graded" * (not each.graded)])),
        )
        for each in assessed.channels
    ]
    headings = (
        "Channel",
        "Recorded",
        "Counted",
        "Per hour",
        "Unlocated (per hour)",
        "Energy (aJ)",
        "Condition",
    )
    return TextTable(headings, rows).without_empty_columns()


def ledger_table(assessed: Assessment) -> TextTable:
    def change(removed: int) -> str:
        return f"{-removed:+,}" if removed else ""

    rows = [
        (
            line.title,
            change(line.hits_removed),
            f"{line.hits_left:,}",
            change(line.events_removed),
            "" if assessed.unlocated_reason else f"{line.events_left:,}",
        )
        for line in assessed.ledger
    ]
    return TextTable(("Step", "Hits", "Hits left", "Events", "Events left"), rows).without_empty_columns()


def sensitivity_table(tried: Sensitivity) -> TextTable:
    rows = [
        (
            each.title,
            each.grade * (each.grade != NOT_GRADED),
            _rate(each.circle_per_hour),
            _rate(each.channel_per_hour),
        )
        for each in tried.variations
    ]
    return TextTable(
        ("Variation", "Grade", "Events/h (busiest circle)", "Hits/h (busiest channel)"), rows
    ).without_empty_columns()


def check_table(results: Sequence[CheckResult]) -> TextTable:
    """A row a channel, with the check before the test beside the check after it."""
    rows: dict[int, list[str]] = {}
    for place, result in enumerate(results):
        for check in result.channels:
            cells = rows.setdefault(check.channel, [""] * 3 * len(results))
            measured = (
                (f"{check.amplitude_db:.1f}", f"{check.deviation_db:+.1f}") if check.breaks else ("", "")
            )
            cells[3 * place : 3 * place + 3] = *measured, "pass" if check.passed else "FAIL"
    headings = [
        title
        for result in results
        for title in (f"{result.stage.capitalize()} (dB)", "Off mean (dB)", "Result")
    ]
    return TextTable(
        ("Channel", *headings), [(str(channel), *cells) for channel, cells in sorted(rows.items())]
    )
