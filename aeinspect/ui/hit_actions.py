"""What can be done with the selected hits, from any menu."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from aeinspect.survey.classes import UNLABELLED
from aeinspect.ui.session import Session
from aeinspect.ui.widgets import files
from aeinspect.ui.widgets.build import literal, swatch
from aeinspect.workflow.labelling import label_hits
from aeinspect.workflow.labels import CLASSES


def label_selection(session: Session, hit_class: int | None) -> None:
    if len(session.view.selection):
        session.edit(label_hits, session.view.selection, hit_class)
    else:
        session.said.emit("Select hits first: click one, or hold Shift and draw round several.")


def add_label_actions(menu: QMenu, session: Session) -> None:
    for index, hit_class in enumerate(session.state.get(CLASSES)):
        key = f"\tCtrl+{index + 1}" if index < 9 else ""
        menu.addAction(
            swatch(hit_class.colour), literal(hit_class.name) + key, partial(label_selection, session, index)
        )
    menu.addSeparator()
    menu.addAction("No label, even inside a window", lambda: label_selection(session, UNLABELLED))
    menu.addAction("Back to the window's label", lambda: label_selection(session, None))


def export_selected_waveforms(session: Session, parent: QWidget) -> None:
    from aeinspect.workflow.waveform_export import export_waveforms

    kinds, rows = "CSV (*.csv);;WAV (*.wav);;NumPy (*.npy)", session.view.selection
    if path := files.choose_output(parent, "Export the selected waveforms", kinds, "waveforms"):
        work = partial(export_waveforms, session.project, rows, path)
        session.background.job("Exporting waveforms", work, session.said.emit)


def add_selection_actions(menu: QMenu, session: Session, parent: QWidget) -> None:
    labelling = menu.addMenu("Label the selected hits")
    add_label_actions(labelling, session)
    exporting = menu.addAction(
        "Export the selected waveforms…", lambda: export_selected_waveforms(session, parent)
    )
    clearing = menu.addAction("Select nothing\tEsc", lambda: session.select(()))
    for action in (labelling.menuAction(), exporting, clearing):
        action.setEnabled(len(session.view.selection) > 0)
