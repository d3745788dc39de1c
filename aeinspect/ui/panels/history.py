"""Who changed what, and when."""

from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.widgets.build import column
from aeinspect.ui.widgets.tables import Table
from aeinspect.workflow.state import HISTORY

_COLUMNS = {"when": "When", "who": "Who", "what": "What"}


class HistoryPanel(Panel):
    topics = (HISTORY,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = Table("Nothing has been changed yet.")
        self.setLayout(column(self.table, margin=3))

    def refresh(self) -> None:
        history, names = self.session.state.table(HISTORY), list(_COLUMNS)

        def cell(row: int, position: int) -> str:
            text = history[names[position]][-1 - row]
            return text if position else text.replace("T", " ")

        self.table.show_cells(list(_COLUMNS.values()), len(history.get("when", ())), cell)
