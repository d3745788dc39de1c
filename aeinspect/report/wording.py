"""The report's fixed text."""

import json
from typing import Any

from aeinspect.survey.bundled import RESOURCES

WORDING: dict[str, Any] = json.loads((RESOURCES / "report.json").read_text("utf-8"))
