"""The assessment's settings, and a profile of grade limits."""

import re

from PySide6.QtWidgets import QLineEdit, QWidget

from aeinspect.assess.grading import GradeProfile, check_profile
from aeinspect.ui.session import Session
from aeinspect.ui.widgets.build import Text, check, form
from aeinspect.ui.widgets.number import Number, parse_number
from aeinspect.ui.widgets.prompt import Prompt
from aeinspect.workflow.assess.settings import (
    ASSESS_SETTINGS,
    GRADE_PROFILE,
    AssessSettings,
    set_assess_settings,
    set_profile,
)

_CIRCLE = "Circle (% of the diameter)"


def ask_assessment_settings(parent: QWidget, session: Session) -> Prompt:
    old = session.state.get(ASSESS_SETTINGS)
    planned, circle = Number("Planned minutes", old.planned_minutes), Number(_CIRCLE, old.cluster_share, 100)
    three = check("Count events that only three sensors heard", on=old.count_three_sensor_events)
    windows = check(
        "Count noise windows as valid time once a model has classified them",
        on=old.count_classified_noise_windows,
    )

    def save() -> None:
        session.edit(
            set_assess_settings,
            AssessSettings(planned.required, circle.required, three.isChecked(), windows.isChecked()),
        )

    fields = form({"Planned valid time (min)": planned, f"Cluster {_CIRCLE.lower()}": circle})
    return Prompt(parent, "Assessment settings", "Save", save, fields, three, windows)


def _words(text: str) -> list[str]:
    return [word.strip() for word in re.split(r"[;,]", text) if word.strip()]


def _limits(text: str, what: str) -> tuple[float, ...]:
    """A comma parts two limits only with a space after it, since it may be a decimal mark."""
    return tuple(
        number for word in re.split(r"[;\s]+|,\s+", text) if (number := parse_number(word, what)) is not None
    )


def ask_profile(parent: QWidget, session: Session) -> Prompt:
    old = session.state.get(GRADE_PROFILE) or GradeProfile("", ())
    name, source = QLineEdit(old.name), QLineEdit(old.source, placeholderText="Who set these limits")
    grades = QLineEdit(", ".join(old.grades), placeholderText="Best first, such as A, B, C")
    located, by_channel = (
        QLineEdit(
            "; ".join(f"{limit:.10g}" for limit in limits),
            placeholderText="One fewer than the grades, or none",
        )
        for limits in (old.located_limits, old.channel_limits)
    )
    circle = Number(_CIRCLE, old.circle_share, 100)

    def save() -> None:
        limits = _limits(located.text(), "Events per hour"), _limits(by_channel.text(), "Hits per hour")
        profile = GradeProfile(
            name.text().strip(), tuple(_words(grades.text())), *limits, circle.required, source.text().strip()
        )
        check_profile(profile)
        session.edit(set_profile, profile)

    hint = "The owner or the test house supplies the limits. A rate at or above a limit gets the next grade."
    fields = {
        "Name": name,
        "Source": source,
        "Grades": grades,
        "Events per hour in the busiest circle": located,
        _CIRCLE: circle,
        "Hits per hour on the busiest channel": by_channel,
    }
    prompt = Prompt(parent, "Grade limits", "Save", save, Text(hint, "muted"), form(fields))
    prompt.setMinimumWidth(560)
    return prompt
