"""What a report says that no recording does: who it is by and for, and the conditions of the test."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from aeinspect.survey.arrays import Array
from aeinspect.workflow.project import Project
from aeinspect.workflow.recordings import RECORDINGS
from aeinspect.workflow.state import Slot, State
from aeinspect.workflow.tank_setup import TANK


class Paper(StrEnum):
    A4 = "A4"
    LETTER = "Letter"


@dataclass(frozen=True, eq=False)
class ReportDetails:
    """`logo` holds the bytes of a PNG file."""

    company: str = ""
    client: str = ""
    tank: str = ""
    site: str = ""
    number: str = ""
    author: str = ""
    reviewer: str = ""
    approver: str = ""
    weather: str = ""
    roof: str = ""
    sludge: str = ""
    remarks: str = ""
    paper: Paper = Paper.A4
    logo: Array | None = None


TEXT_FIELDS = {
    "company": "Company",
    "client": "Client",
    "tank": "Tank",
    "site": "Site",
    "number": "Report number",
    "author": "Author",
    "reviewer": "Reviewer",
    "approver": "Approver",
    "weather": "Weather",
    "roof": "Roof",
    "sludge": "Sludge",
    "remarks": "Remarks",
}
REPORT_DETAILS: Slot[ReportDetails] = Slot("report_details", ReportDetails, ReportDetails())


def tank_name(state: State, details: ReportDetails) -> str:
    """A survey with no set-up can still be named, or go by its recording's title."""
    tank, titles = state.get(TANK), (each.title for each in state.get(RECORDINGS))
    return details.tank or (tank.name if tank else "") or next(filter(None, titles), "")


def change_report_details(project: Project, /, **fields: Any) -> None:
    with project.lock:
        details = replace(project.state.get(REPORT_DETAILS), **fields)
        project.adjust(f"Change the report's {', '.join(fields)}", {REPORT_DETAILS: details})
