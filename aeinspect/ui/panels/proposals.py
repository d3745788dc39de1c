"""Windows proposed from changes in the hit rate, to accept or reject."""

from functools import partial

from PySide6.QtWidgets import QMenu

from aeinspect.survey.windows import Window
from aeinspect.ui.panel import Panel
from aeinspect.ui.session import Session
from aeinspect.ui.view import Shift
from aeinspect.ui.widgets.build import button, column, literal, menu_button, row, swatch
from aeinspect.ui.widgets.tables import Table
from aeinspect.workflow.labelling import add_windows
from aeinspect.workflow.labels import CLASSES
from aeinspect.workflow.proposals import PROPOSAL_TOPICS, Proposal, proposals, reject_proposals
from aeinspect.workflow.recordings import RECORDINGS, offsets_s


class ProposalsPanel(Panel):
    topics = PROPOSAL_TOPICS
    live_interval_s = 5.0

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = Table("Nothing to propose: no period of raised hit rate is still without a window.")
        self._proposals: list[Proposal] = []
        self.table.chosen.connect(self._look)
        self.table.delete_pressed.connect(self._reject)
        self._tools = [menu_button("Accept as", self._fill_accept_menu), button("Reject", self._reject)]
        self.setLayout(column(row(*self._tools, None), self.table, margin=3))

    def set_seen(self, is_seen: bool) -> None:
        super().set_seen(is_seen)
        if is_seen != self.session.shows_proposals:
            self.session.shows_proposals = is_seen
            self.session.shift(Shift.PROPOSALS)

    def refresh(self) -> None:
        self.compute(lambda view: proposals(view.state), self._show)

    def _show(self, found: list[Proposal]) -> None:
        self._proposals, recordings = found, self.session.state.get(RECORDINGS)
        rows = [
            (f"{p.start_s:.1f}", f"{p.end_s:.1f}", f"{p.hits_per_s:.1f}", recordings[p.recording].shown_name)
            for p in found
        ]
        self.table.show_rows(("Start (s)", "End (s)", "Hits/s", "Recording"), rows)
        if found and not self.table.chosen_rows():
            self.table.mark_rows([0])
        for tool in self._tools:
            tool.setEnabled(bool(found))

    @property
    def _chosen(self) -> list[Proposal]:
        return [self._proposals[index] for index in self.table.chosen_rows()]

    def _look(self) -> None:
        for proposal in self._chosen[:1]:
            offset_s, length_s = (
                offsets_s(self.session.state)[proposal.recording],
                proposal.end_s - proposal.start_s,
            )
            self.session.show_time(
                (offset_s + proposal.start_s - 2 * length_s, offset_s + proposal.end_s + 2 * length_s)
            )

    def _fill_accept_menu(self, menu: QMenu) -> None:
        for index, each in enumerate(self.session.state.get(CLASSES)):
            windows = [
                Window(p.recording, round(p.start_s, 3), round(p.end_s, 3), index) for p in self._chosen
            ]
            action = menu.addAction(
                swatch(each.colour), literal(each.name), partial(self.session.edit, add_windows, windows)
            )
            action.setEnabled(bool(windows))

    def _reject(self) -> None:
        if self._chosen:
            self.session.edit(reject_proposals, self._chosen)
