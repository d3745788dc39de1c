"""The five comparisons that the papers make."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from aeinspect.learn.classifier import CLASSIFIERS, Tuning
from aeinspect.learn.optimisers import OPTIMISERS
from aeinspect.learn.selectors import SELECTORS
from aeinspect.learn.steps import steps
from aeinspect.learn.trials import Contest, Repeat, Trial
from aeinspect.survey.arrays import Floats, Ints
from aeinspect.survey.hits import HIT_PARAMETERS
from aeinspect.survey.progress import Progress
from aeinspect.workflow.model_features import SLOW_DOMAIN, model_features
from aeinspect.workflow.project import Project
from aeinspect.workflow.study_figures import (
    BALANCED,
    SCORE_HEADINGS,
    TIMED_HEADINGS,
    accuracy_curve,
    balanced_row,
    roc_figures,
    score_cells,
    score_table,
    timed_cells,
    verdict,
)
from aeinspect.workflow.study_results import Cell, Chart, Curve, Estimate, StudyTable
from aeinspect.workflow.training_task import Prepared

# Where features are compared, a search would cost far more and add only its own scatter.
_JUDGE = "svm-grid"
_KEPT_FEATURES = 20
_FEATURE_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 25, 30, 35)
_MODE_COUNTS = range(5, 13)
_FITNESS = "Best cross-validated accuracy (%)"


@dataclass(frozen=True)
class Setup:
    project: Project
    prepared: Prepared
    repeats: Sequence[Repeat]
    population: int
    iterations: Sequence[int]

    @property
    def columns(self) -> Ints:
        """The 40 features, or the hit parameters where there are no waveforms or the study is of them."""
        return self.prepared.task.stages[0][0].columns

    @property
    def class_names(self) -> list[str]:
        return [each.name for each in self.prepared.hits.classes]

    @property
    def tuning(self) -> Tuning:
        return Tuning(population=self.population, iterations=max(self.iterations))

    def contests(self, features: Floats | None = None) -> list[Contest]:
        task = self.prepared.task
        features = task.features[:, self.columns] if features is None else features
        return [Contest.of(features, task.labelled, repeat) for repeat in self.repeats]

    def trials(self, name: str, contests: Sequence[Contest], progress: Progress) -> list[Trial]:
        return [contest.trial(name, self.tuning, step) for contest, step in steps(contests, progress)]

    def rivals(
        self, names: Sequence[str], contests: Sequence[Contest], progress: Progress
    ) -> dict[str, list[Trial]]:
        contests[0].warm_up(names, progress)
        return {
            _title(name): self.trials(name, contests, step) for name, step in _named(names, _title, progress)
        }

    def ranking_table(self, selectors: Sequence[str], contests: Sequence[Contest]) -> StudyTable:
        names = [self.prepared.definition.names[column] for column in self.columns]
        places = [[np.argsort(each.ranking(name).order) + 1 for each in contests] for name in selectors]
        by_feature = np.transpose(places, (2, 0, 1))
        rows = [
            (names[i], *map(Estimate.of, by_feature[i])) for i in np.argsort(by_feature[:, 0].mean(axis=1))
        ]
        headings = ("Feature", *(SELECTORS[name].title for name in selectors))
        return StudyTable("Each feature's place in the ranking", headings, tuple(rows))


@dataclass
class Results:
    findings: list[str] = field(default_factory=list)
    tables: list[StudyTable] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)


def _title(name: str) -> str:
    return {"svm": "BES-SVM", _JUDGE: "Support vector machine"}.get(name, CLASSIFIERS[name].title)


def _named(
    keys: Sequence[str], title: Callable[[str], str], progress: Progress
) -> Iterator[tuple[str, Progress]]:
    for key, step in steps(keys, progress):
        yield key, step.part(0, 1, f"Trying: {title(key)}")


def optimisers(setup: Setup, progress: Progress) -> Results:
    contests = [contest.best("ide", _KEPT_FEATURES) for contest in setup.contests()]
    longest, favourite = max(setup.iterations), OPTIMISERS["bes"]
    evaluations = setup.population * (1 + longest * favourite.cost)
    budgets = [replace(setup.tuning, iterations=count) for count in sorted(set(setup.iterations))]
    rows: dict[str, list[tuple[Cell, ...]]] = {"iterations": [], "evaluations": []}
    curves: dict[str, dict[str, Curve]] = {kind: {} for kind in rows}
    rivals: dict[str, dict[str, Sequence[Trial]]] = {kind: {} for kind in rows}
    for key, own in _named(list(OPTIMISERS), lambda key: OPTIMISERS[key].title, progress):
        title = OPTIMISERS[key].title
        for budget, part in steps([*budgets, replace(setup.tuning, evaluations=evaluations)], own):
            found = [
                each.search(replace(budget, optimiser=key), step) for each, step in steps(contests, part)
            ]
            trials, searches = zip(*found, strict=True)
            kind = "evaluations" if budget.evaluations else "iterations"
            fitness, spent = 100 * np.array([each.curve for each in searches]), searches[0].evaluations
            rows[kind].append(
                (title, len(spent), int(spent[-1]), Estimate.of(fitness[:, -1]), *score_cells(trials))
            )
            curves[kind][key] = Curve.of(
                title, spent if budget.evaluations else np.arange(len(spent)) + 1, fitness
            )
            rivals[kind][title] = trials
    results = Results()
    headings = ("Optimiser", "Iterations", "Evaluations", "Fitness (%)", *SCORE_HEADINGS)
    for kind, count in (("iterations", longest), ("evaluations", evaluations)):
        results.findings.append(verdict(f"At {count:,} {kind} each", rivals[kind], favourite.title))
        results.tables.append(StudyTable(f"Optimisers at equal {kind}", headings, tuple(rows[kind])))
        results.charts.append(
            Chart(f"Fitness at equal {kind}", kind.capitalize(), _FITNESS, (*curves[kind].values(),))
        )
    return results


def selectors(setup: Setup, progress: Progress) -> Results:
    contests, size = setup.contests(), len(setup.columns)
    counts = [*(count for count in _FEATURE_COUNTS if count < size), size]
    trials = {}
    for key, own in _named(list(SELECTORS), lambda key: SELECTORS[key].title, progress):
        orders = [contest.ranking(key).order for contest in contests]
        trials[SELECTORS[key].title] = {
            count: setup.trials(
                _JUDGE,
                [each.keeping(order[:count]) for each, order in zip(contests, orders, strict=True)],
                step,
            )
            for count, step in steps(counts, own)
        }
    half = min(counts, key=lambda count: abs(count - size / 2))
    rows = tuple(balanced_row(count, (own[count] for own in trials.values())) for count in counts)
    title, at_half = (
        "Balanced accuracy (%) against the number of features",
        {n: t[half] for n, t in trials.items()},
    )
    return Results(
        [verdict(f"Keeping {half} of {size} features", at_half, SELECTORS["ide"].title)],
        [
            StudyTable(title, ("Features", *trials), rows),
            setup.ranking_table([key for key in SELECTORS if key != "random"], contests),
        ],
        [
            Chart(
                title, "Features", BALANCED, tuple(accuracy_curve(name, own) for name, own in trials.items())
            )
        ],
    )


def domains(setup: Setup, progress: Progress) -> Results:
    definition, features = setup.prepared.definition, setup.prepared.task.features
    everything = "All domains"
    offered = {domain.capitalize(): definition.columns(domain) for domain in definition.domains}
    offered[everything] = setup.columns
    trials = {}
    for (domain, columns), step in steps(list(offered.items()), progress):
        contests = [contest.best("ide", _KEPT_FEATURES) for contest in setup.contests(features[:, columns])]
        trials[domain] = setup.rivals(("tree", "bp", "knn", "svm"), contests, step)
    favourite = _title("svm")
    areas, charts = roc_figures(trials[everything], setup.class_names)
    summary = tuple(balanced_row(domain, own.values()) for domain, own in trials.items())
    rows = tuple((domain, name, *timed_cells(t)) for domain, own in trials.items() for name, t in own.items())
    return Results(
        [
            verdict("On the features of all domains", trials[everything], favourite),
            verdict(
                f"With {favourite}", {domain: own[favourite] for domain, own in trials.items()}, everything
            ),
        ],
        [
            StudyTable(
                "Balanced accuracy (%) by domain and classifier", ("Features", *trials[everything]), summary
            ),
            StudyTable(
                "All scores by domain and classifier", ("Features", "Classifier", *TIMED_HEADINGS), rows
            ),
            areas,
        ],
        charts,
    )


def modes(setup: Setup, progress: Progress) -> Results:
    prepared = setup.prepared
    used = np.unique(np.concatenate([rows for each in setup.repeats for rows in (each.training, each.held)]))
    setup.contests()[0].warm_up([_JUDGE], progress)
    trials = {}
    for count, step in steps(_MODE_COUNTS, progress):
        definition = replace(prepared.definition, domains=(SLOW_DOMAIN,), modes=count)
        found = model_features(setup.project, prepared.hits.rows[used], definition, step.part(0, 0.7))
        features = np.zeros((len(prepared.hits.rows), 2 * count), np.float32)
        features[used] = found[:, len(HIT_PARAMETERS) :]
        trials[count] = setup.trials(
            _JUDGE, setup.contests(features), step.part(0.7, 1, f"Trying: K = {count}")
        )
    rivals = {f"K = {count}": own for count, own in trials.items()}
    curve = accuracy_curve("Time-frequency features", trials)
    return Results(
        [verdict("On the time-frequency features", rivals, "K = 10")],
        [score_table("Scores against the number of VMD modes", "Modes", rivals)],
        [Chart("Accuracy against the number of VMD modes", "Modes (K)", BALANCED, (curve,))],
    )


def sequences(setup: Setup, progress: Progress) -> Results:
    contests, size = setup.contests(), len(setup.columns)
    rivals = setup.rivals(("crf", "bp", _JUDGE, "hmm"), contests, progress.part(0, 0.7))
    counts = sorted({min(count, size) for count in (3, 4, 5, 7)})
    by_count = {
        f"The first {count}": setup.trials("crf", [contest.best("mrmr", count) for contest in contests], step)
        for count, step in steps(counts, progress.part(0.7, 1, "Trying: fewer hit parameters"))
    }
    areas, charts = roc_figures(rivals, setup.class_names)
    return Results(
        [verdict("From hit parameters on a mixed stream", rivals, _title("crf"))],
        [
            score_table("The CRF and its rivals", "Classifier", rivals),
            areas,
            score_table("The CRF on the parameters that mRMR ranks first", "Parameters", by_count),
            setup.ranking_table(["mrmr"], contests),
        ],
        charts,
    )
