"""Copying a model from another project."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from aeinspect.survey.errors import InputError
from aeinspect.ui.session import Session
from aeinspect.ui.widgets import files
from aeinspect.ui.widgets.build import Choice, form
from aeinspect.ui.widgets.prompt import Prompt
from aeinspect.workflow.models import Model, adopt_model, models_in


def bring_in_model(parent: QWidget, session: Session, then: Callable[[Model], object] | None = None) -> None:
    def ask_which(found: tuple[Model, ...]) -> None:
        if not found:
            raise InputError("this project has no models.", path)
        choice = Choice(
            {index: f"{each.name} ({each.scores.accuracy:.1%})" for index, each in enumerate(found)}
        )

        def copy() -> None:
            model = found[choice.value]
            session.background.edit(lambda: adopt_model(session.project, model), then)

        Prompt(parent, "Bring in a model", "Copy", copy, form({"Model": choice}))

    if path := files.choose_file(parent, "Bring in a model from another project", files.PROJECTS):
        session.background.job(f"Reading {path.name}", lambda _: models_in(path), ask_which)
