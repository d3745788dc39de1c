"""aeinspect train: train a classifier on the labelled hits and save it in the project."""

import argparse
import json
from pathlib import Path
from typing import Any

from aeinspect.learn.methods import METHODS, Split, TrainingSettings
from aeinspect.survey.progress import Progress
from aeinspect.workflow.labelled import class_keys
from aeinspect.workflow.models import Model, checked_name, details, save_model, with_loss_limit
from aeinspect.workflow.project import Project
from aeinspect.workflow.training import choices, train


def _percentage(text: str) -> float:
    share = float(text.removesuffix("%")) / 100
    if not 0 <= share <= 1:
        raise argparse.ArgumentTypeError("it must be from 0 to 100")
    return share


def configure(parser: argparse.ArgumentParser) -> None:
    usual, known = TrainingSettings(), choices()
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add("--name", required=True, help="the model's name; a model of that name is replaced")
    add("--method", choices=METHODS, type=str.lower, default=usual.method, help="default: %(default)s")
    add("--seed", type=int, default=usual.seed, help="the same seed gives the same model")
    add("--json", action="store_true", help="print the result as JSON")
    add(
        "--with",
        dest="others",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="PROJECT",
        help="also train on these",
    )
    add("--leave-out", nargs="+", action="extend", default=[], metavar="CLASS", help="do not train on these")
    add(
        "--max-corrosion-loss",
        type=_percentage,
        metavar="PERCENT",
        help="lean toward corrosion until no more is lost",
    )
    add = parser.add_argument_group("advanced").add_argument
    add("--features", choices=known.feature_sets, help="default: the method's own")
    add("--modes", type=int, default=usual.modes, metavar="K", help="VMD modes (default: %(default)s)")
    add("--selector", choices=known.selectors, help="default: the method's own")
    add("--feature-count", type=int, metavar="N", help="how many features the selector keeps")
    add("--optimiser", choices=known.optimisers, default=usual.optimiser, help="default: %(default)s")
    add("--population", type=int, default=usual.population, metavar="N", help="default: %(default)s")
    add("--iterations", type=int, default=usual.iterations, metavar="N", help="default: %(default)s")
    add(
        "--split",
        choices=[s.value for s in Split],
        default=usual.split,
        help="what is held out (default: %(default)s)",
    )
    add("--no-clean", action="store_true", help="train on noise windows without setting corrosion aside")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    with Project(arguments.project) as project:
        project.require_writable()
        name = checked_name(project.state, arguments.name, may_be_taken=True)
        settings = TrainingSettings(
            method=arguments.method,
            feature_set=arguments.features,
            modes=arguments.modes,
            selector=arguments.selector,
            feature_count=arguments.feature_count,
            optimiser=arguments.optimiser,
            population=arguments.population,
            iterations=arguments.iterations,
            split=Split(arguments.split),
            clean=not arguments.no_clean,
            seed=arguments.seed,
            left_out=class_keys(project.state, arguments.leave_out),
        )
        model = train(project, settings, arguments.others, progress).model
        if arguments.max_corrosion_loss is not None:
            model = with_loss_limit(model, arguments.max_corrosion_loss)
        model = save_model(project, model, name, replace=True)
    if arguments.json:
        print(json.dumps(_summary(model), indent=2))
        return
    print(f'Saved the model "{model.name}".', *details(model), "", sep="\n")
    width = max(len(each.name) for each in model.classes)
    print(f"{'':{width}}     hits  precision  recall     F1")
    row = "{hits:7,}  {precision:9.1%}  {recall:6.1%}  {f1:.3f}"
    for name, own in _by_class(model).items():
        print(f"{name:{width}}  {row.format_map(own)}")


def _by_class(model: Model) -> dict[str, dict[str, float]]:
    columns = {name: getattr(model.scores, name).tolist() for name in ("hits", "precision", "recall", "f1")}
    return {
        each.name: {name: own[row] for name, own in columns.items()} for row, each in enumerate(model.classes)
    }


def _summary(model: Model) -> dict[str, Any]:
    return {
        "name": model.name,
        "method": model.settings.method,
        "seed": model.settings.seed,
        "identity": model.identity,
        "classes": [each.name for each in model.classes],
        "accuracy": model.scores.accuracy,
        "accuracy_interval": model.scores.interval,
        "balanced_accuracy": model.scores.balanced_accuracy,
        "by_class": _by_class(model),
        "confusion": model.scores.confusion.tolist(),
        "corrosion_lost": model.corrosion_lost,
        "noise_let_through": model.noise_let_through,
        "features": model.ranking.names[: model.ranking.kept],
        "fitness_curve": model.fitness_curve.tolist(),
        "simulated": model.simulated,
        **{name: getattr(model, name) for name in ("trust", "description", "data", "cleaning", "warnings")},
    }
