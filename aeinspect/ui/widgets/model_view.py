"""A model's held-out results, for one just trained or one saved."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QAbstractItemView, QTabWidget, QWidget

from aeinspect.plots.curves import BarPlot, Curve, CurvePlot
from aeinspect.plots.style import theme_look
from aeinspect.ui.panel import Panel
from aeinspect.ui.widgets.build import Text, column, holding, row, scrolling
from aeinspect.ui.widgets.number import Number
from aeinspect.ui.widgets.tables import Cell, Table
from aeinspect.workflow.models import FeatureRanking, Model, loss_sentence

_WRONG = "#D55E00"
_NOT_KEPT = "#A9B2BC"


def show_ranking(plot: BarPlot, ranking: FeatureRanking) -> None:
    accent = plot.look.accent
    colours = [accent if place < ranking.kept else _NOT_KEPT for place in range(len(ranking.names))]
    plot.show_bars([name.replace("_", " ") for name in ranking.names], ranking.scores, colours)
    plot.set_legend([(f"used ({ranking.kept})", accent), ("not used", _NOT_KEPT)])


def show_fitness(plot: CurvePlot, fitness: np.ndarray) -> None:
    plot.set_titles("Iteration", "Best cross-validated accuracy (%)")
    plot.show_curves([Curve(np.arange(1, len(fitness) + 1), 100 * fitness)])


class ModelView(QWidget):
    cell_opened = Signal(int, int)

    def __init__(self, panel: Panel, set_limit: Callable[[float | None], object]) -> None:
        super().__init__()
        self.trust, self.loss, self._warning = Text(kind="strong"), Text(), Text(kind="warning")
        self.confusion, self._by_class = Table(), Table()
        self.confusion.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.confusion.horizontalHeader().setStretchLastSection(False)
        self.confusion.clicked.connect(self._open_cell)
        self._trade_off = panel.adopt(CurvePlot("Corrosion lost (%)", "Noise let through (%)"), "trade-off")
        self._ranking = panel.adopt(BarPlot("Score"), "feature ranking")
        self._fitness = panel.adopt(CurvePlot(), "fitness")
        self.limit = Number(
            "Limit on corrosion lost", None, 100, "none", lambda: set_limit(self.limit.value), 60
        )
        self._notes = Text()
        self.tabs = QTabWidget()
        hint = Text("Rows are the labels, columns what the model said of held-out hits.", "muted")
        limit = row("Lose at most", self.limit, "% of corrosion", None)
        pages: dict[str, QWidget] = {
            "Confusion matrix": holding(column(hint, self.confusion, margin=3)),
            "By class": self._by_class,
            "Corrosion lost": holding(column(limit, self._trade_off, margin=3)),
            "Features": self._ranking,
            "Search": self._fitness,
            "Notes": scrolling(column(self._notes, None, margin=8)),
        }
        for title, page in pages.items():
            self.tabs.addTab(page, title)
        self._hint = hint
        self.setLayout(column(self.trust, self.loss, self._warning, (self.tabs, 1)))

    def _open_cell(self, at: QModelIndex) -> None:
        if at.column():
            self.cell_opened.emit(at.row(), at.column() - 1)

    def show_model(self, model: Model, cells_open: bool = False) -> None:
        self.trust.setText(model.trust)
        self.loss.setText(loss_sentence(model))
        more = len(model.warnings) - 1
        self._warning.say("".join(model.warnings[:1]) + f" ({more} more under Notes.)" * (more > 0))
        self._notes.setText(
            "\n\n".join([model.description, model.data, model.speed, *model.warnings, *model.cleaning])
        )
        self._hint.setText(
            "Rows are labels; columns are what the model said."
            + " Click a cell to see its hits." * cells_open
        )
        self._show_scores(model)
        self.limit.show_value(model.loss_limit)
        trade_off = model.trade_off
        self.tabs.setTabVisible(2, trade_off is not None)
        self.tabs.setTabVisible(4, len(model.fitness_curve) > 0)
        if trade_off is not None:
            lost, let_through = (
                np.array([100 * (share or 0)]) for share in (model.corrosion_lost, model.noise_let_through)
            )
            curve = Curve(100 * trade_off.corrosion_lost, 100 * trade_off.noise_let_through)
            self._trade_off.show_curves([curve, Curve(lost, let_through, "this setting", _WRONG)])
        show_ranking(self._ranking, model.ranking)
        show_fitness(self._fitness, model.fitness_curve)

    def _show_scores(self, model: Model) -> None:
        scores, look = model.scores, theme_look()
        names = [Cell(each.name, each.colour) for each in model.classes]

        def cell(label: int, predicted: int) -> Cell:
            count = scores.confusion[label, predicted]
            strength = 0.12 + 0.45 * float(np.sqrt(count / max(1, scores.hits[label])))
            shade = look.faint(strength, look.accent if label == predicted else _WRONG)
            return Cell(f"{count:,}", shade=shade) if count else Cell()

        rows = [
            [name, *(cell(label, other) for other in range(len(names) + 1))]
            for label, name in enumerate(names)
        ]
        self.confusion.show_rows(["Label", *(name.text for name in names), "unknown"], rows)
        measures = (scores.precision, scores.recall, scores.f1)
        rows = [
            [name, Cell(f"{scores.hits[i]:,}"), *(Cell(f"{m[i]:.1%}") for m in measures)]
            for i, name in enumerate(names)
        ]
        rows.append(
            [Cell("mean"), Cell(f"{scores.hits.sum():,}"), *(Cell(f"{m.mean():.1%}") for m in measures)]
        )
        self._by_class.show_rows(
            ["Class", "Held-out hits", "Precision", "Recall", "F1", ""], [[*each, Cell()] for each in rows]
        )
