"""What a report says that no recording does: who it is by and for, and the conditions of the test."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from aeinspect.survey.arrays import Array
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import Slot


class Paper(StrEnum):
    A4 = "A4"
    LETTER = "Letter"


@dataclass(frozen=True, eq=False)
class ReportDetails:
    """`logo` holds the bytes of a PNG file."""

    company: str = ""
    client: str = ""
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


def change_report_details(project: Project, /, **fields: Any) -> None:
    with project.lock:
        details = replace(project.state.get(REPORT_DETAILS), **fields)
        project.adjust(f"Change the report's {', '.join(fields)}", {REPORT_DETAILS: details})
