"""Advanced: the features, their selection, the search and how the model is tested."""

from dataclasses import replace

from aeinspect.learn.methods import METHODS, SPLITS
from aeinspect.ui.panel import Panel
from aeinspect.ui.panels.wizard.page import Page, Plan
from aeinspect.ui.widgets.build import Choice, Text, check, column, form, row, scrolling
from aeinspect.ui.widgets.number import Number
from aeinspect.workflow.training import choices

_WIDTH = 70


class FeaturesPage(Page):
    step = "Features"
    is_advanced = True

    def __init__(self, panel: Panel, plan: Plan) -> None:
        super().__init__(panel, plan)
        offered = choices()
        self.feature_set, self.selector = Choice(offered.feature_sets), Choice(offered.selectors)
        self.optimiser, self.split = Choice(offered.optimisers), Choice(SPLITS)
        titles = {
            "modes": "VMD modes (K)",
            "feature_count": "Features to keep",
            "population": "Population",
            "iterations": "Iterations",
            "seed": "Seed",
        }
        self.numbers = {name: Number(title, width=_WIDTH) for name, title in titles.items()}
        self.clean = check("Set aside the corrosion that goes on inside noise windows")
        modes, count, population, iterations, seed = self.numbers.values()
        fields = {
            "Features": row(self.feature_set, "VMD modes (K)", modes, None),
            "Ranked by": row(self.selector, "keep the best", count, None),
            "SVM search": row(self.optimiser, "population", population, "iterations", iterations, None),
            "Test": row(self.split, None),
            "Labels": row(self.clean, None),
            "Seed": row(seed, Text("The same seed gives the same model.", "muted", wrap=False), None),
        }
        self.setLayout(column(scrolling(column(form(fields), None))))

    def enter(self) -> None:
        settings = self.plan.settings
        method = METHODS[settings.method]
        self.feature_set.show_value(settings.feature_set or method.feature_set)
        self.selector.show_value(settings.selector or method.selector)
        self.optimiser.show_value(settings.optimiser)
        self.split.show_value(settings.split)
        self.clean.setChecked(settings.clean)
        for name, field in self.numbers.items():
            value = getattr(settings, name)
            field.show_value(method.feature_count if value is None else value)
        for control in (self.optimiser, self.numbers["population"], self.numbers["iterations"]):
            control.setEnabled("svm" in method.classifiers)

    def leave(self) -> None:
        method = METHODS[self.plan.settings.method]
        modes, count, population, iterations, seed = (field.whole for field in self.numbers.values())
        self.plan.settings = replace(
            self.plan.settings,
            # The method's own choice stays unnamed, so that it can give way where waveforms are lacking.
            feature_set=None if self.feature_set.value == method.feature_set else self.feature_set.value,
            selector=self.selector.value,
            optimiser=self.optimiser.value,
            split=self.split.value,
            clean=self.clean.isChecked(),
            modes=modes,
            feature_count=count,
            population=population,
            iterations=iterations,
            seed=seed,
        )
