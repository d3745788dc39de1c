"""A project of every released format version opens whole, and its models predict as they did."""

import importlib
import json
import pkgutil
import shutil

import numpy as np
import pytest

from aeinspect import workflow
from aeinspect.store.container import FORMAT_VERSION
from aeinspect.store.records import encode
from aeinspect.workflow.assess.summary import summary
from aeinspect.workflow.classifying import classify
from aeinspect.workflow.labels import predicted
from aeinspect.workflow.models import MODELS
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import Slot
from tests.store.make_released import FOLDER


def slots():
    names = [each.name for each in pkgutil.walk_packages(workflow.__path__, "aeinspect.workflow.")]
    values = [value for name in names for value in vars(importlib.import_module(name)).values()]
    return {value.name: value for value in values if isinstance(value, Slot)}


def fields(node, path=""):
    if isinstance(node, dict):
        return {found for key, child in node.items() for found in fields(child, f"{path}.{key}")}
    return {found for child in node for found in fields(child, path)} if isinstance(node, list) else {path}


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_project_opens_whole(version, tmp_path):
    with Project(shutil.copy(FOLDER / f"format-{version}.h5", tmp_path / "old.h5")) as project:
        state, known = project.state, slots()
        for name, held in state.held.items():
            if held.record:
                kept = fields(json.loads(encode(state.get(known[name])).text))
                assert fields(json.loads(held.record.text)) <= kept, name
        assert "1 cluster" in summary(state).headline
        assert len(state.get(MODELS)) == 7
        for model in state.get(MODELS):
            classify(project, model)
            expected = project.read_table(f"expected/{model.name}")["hit_class"]
            # Another processor may round a near tie the other way.
            assert np.mean(predicted(project.state) == expected) > 0.99, model.name
