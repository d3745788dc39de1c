"""The assessment's tables: clusters, leak indications, activity by channel and the ledger."""

from typing import ClassVar

import numpy as np

from aeinspect.survey.arrays import Ints
from aeinspect.ui.panel import Panel
from aeinspect.ui.panels.floor_map import hits_of_events
from aeinspect.ui.session import Session
from aeinspect.ui.widgets.build import Text, column
from aeinspect.ui.widgets.tables import Table
from aeinspect.workflow.assess.assessment import ASSESSMENT_TOPICS, Assessment, assessment
from aeinspect.workflow.assess.counting import counted
from aeinspect.workflow.assessment_tables import (
    TextTable,
    channel_table,
    cluster_table,
    leak_table,
    ledger_table,
)
from aeinspect.workflow.state import State


class _AssessmentTable(Panel):
    topics = ASSESSMENT_TOPICS
    live_interval_s = 10.0
    wraps: ClassVar[bool] = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sentence, self.table = Text(), Table(wrap=self.wraps)
        self._assessed: Assessment | None = None
        self.table.chosen.connect(self._select)
        self.setLayout(column(self.sentence, (self.table, 1), margin=3))

    def describe(self, assessed: Assessment) -> tuple[str, TextTable]:
        raise NotImplementedError

    def hits_of(self, state: State, assessed: Assessment, rows: list[int]) -> Ints:
        return np.empty(0, np.int64)

    def refresh(self) -> None:
        self.compute(lambda view: assessment(view.state), self._show)

    def _show(self, assessed: Assessment) -> None:
        self._assessed = assessed
        sentence, table = self.describe(assessed)
        self.sentence.say(sentence)
        self.table.show_rows(table.headings, table.rows)

    def _select(self) -> None:
        if (assessed := self._assessed) and (rows := self.table.chosen_rows()):
            self.session.select_computed(lambda state: self.hits_of(state, assessed, rows))


class ClustersPanel(_AssessmentTable):
    wraps = True

    def describe(self, assessed: Assessment) -> tuple[str, TextTable]:
        self.table.when_empty = (
            assessed.unlocated_reason or "No place has more events than chance would put there."
        )
        return assessed.activity_sentence, cluster_table(assessed)

    def hits_of(self, state: State, assessed: Assessment, rows: list[int]) -> Ints:
        return hits_of_events(state, np.concatenate([assessed.clusters[row].event_rows for row in rows]))


class LeaksPanel(_AssessmentTable):
    wraps = True

    def describe(self, assessed: Assessment) -> tuple[str, TextTable]:
        return assessed.leaks.statement, leak_table(assessed)

    def hits_of(self, state: State, assessed: Assessment, rows: list[int]) -> Ints:
        return np.unique(np.concatenate([assessed.leaks.indications[row].hit_rows for row in rows]))


class ChannelsPanel(_AssessmentTable):
    def describe(self, assessed: Assessment) -> tuple[str, TextTable]:
        return "Counted hits on each channel, per valid hour, with those that did not locate.", channel_table(
            assessed
        )

    def hits_of(self, state: State, assessed: Assessment, rows: list[int]) -> Ints:
        chosen = [assessed.channels[row].channel for row in rows]
        return np.flatnonzero(counted(state).hits & np.isin(state.hits["channel"], chosen))


class LedgerPanel(_AssessmentTable):
    def describe(self, assessed: Assessment) -> tuple[str, TextTable]:
        return assessed.noise_sentence, ledger_table(assessed)
