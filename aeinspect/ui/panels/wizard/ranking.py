"""Advanced: how the features rank, before the search begins."""

from functools import partial

from aeinspect.plots.curves import BarPlot
from aeinspect.ui.panel import Panel
from aeinspect.ui.panels.wizard.page import Page, Plan
from aeinspect.ui.widgets.build import Text, column
from aeinspect.ui.widgets.model_view import show_ranking
from aeinspect.workflow.models import FeatureRanking
from aeinspect.workflow.training import rank_features


class RankingPage(Page):
    step = "Ranking"
    is_advanced = True

    def __init__(self, panel: Panel, plan: Plan) -> None:
        super().__init__(panel, plan)
        self.plot = panel.adopt(BarPlot("Score"), "feature ranking")
        hint = Text(
            "The higher its score, the better a feature tells the classes apart. Drag to see the rest."
        )
        self.setLayout(column(hint, (self.plot, 1)))

    def enter(self) -> None:
        self.plot.set_message("Ranking the features…")
        work = partial(rank_features, self.session.project, self.plan.settings, tuple(self.plan.others))
        self.run("Ranking the features", work, self._show, self.plot.set_message)

    def _show(self, ranking: FeatureRanking) -> None:
        self.plot.set_message("")
        show_ranking(self.plot, ranking)
        self.set_ready(True)
