import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPolygonF

from aeinspect.plots.groups import Groups, class_groups
from aeinspect.plots.points import Points
from aeinspect.plots.rates import Counted, Line
from aeinspect.survey.classes import BUILT_IN_CLASSES

RANDOM = np.random.default_rng(0)


def test_one_corrosion_hit_shows_among_a_hundred_thousand_of_noise(qapp):
    x, y = RANDOM.uniform(0, 1, (2, 100_000))
    x[7], y[7], y[8] = 0.255, 0.755, np.nan
    groups = class_groups(BUILT_IN_CLASSES, np.where(np.arange(len(x)) == 7, 0, 5), np.ones(len(x), bool))
    image = Points(x, y, *groups.layered(np.empty(0))).image(QRectF(0, 0, 1, 1), 100, 100, 1.0)
    colours = [[image.pixelColor(column, row).name() for column in range(100)] for row in range(100)]
    assert np.argwhere(np.array(colours) == QColor(BUILT_IN_CLASSES[0].colour).name()).tolist() == [[24, 25]]


def test_the_lasso_agrees_with_qt(qapp):
    x, y = RANDOM.uniform(0, 1, (2, 2000)).astype(np.float32)
    corners, layer = RANDOM.uniform(0, 1, (9, 2)), RANDOM.integers(-1, 2, 2000)
    shape = QPolygonF([QPointF(*corner) for corner in corners])
    inside = [
        i
        for i in range(2000)
        if layer[i] >= 0 and shape.containsPoint(QPointF(x[i], y[i]), Qt.FillRule.OddEvenFill)
    ]
    assert Points(x, y, layer, ()).inside(corners).tolist() == inside


@pytest.mark.parametrize("view_s", [(0, 1000), (333.3, 340), (-500, 9000)])
def test_rates_and_cumulative_counts_agree_with_a_histogram(view_s):
    time_s, key, shown = (
        RANDOM.uniform(0, 1000, 50_000),
        RANDOM.integers(0, 3, 50_000),
        RANDOM.random(50_000) < 0.8,
    )
    groups = Groups.of(key, [0, 1, 2], shown, list("abc"), [""] * 3)
    counted = Counted(time_s, np.argsort(time_s), groups, [Line("", "", (0, 2))], (0, 1000))
    (total,), (rate,) = (counted.curves(*view_s, cumulative) for cumulative in (True, False))
    own_s = time_s[shown & (key != 1)]
    assert total.y.tolist() == [(own_s < edge_s).sum() for edge_s in total.x]
    assert np.allclose(rate.y[:-2:2], (np.histogram(own_s, total.x)[0] / np.diff(total.x).clip(1e-9))[:-1])
