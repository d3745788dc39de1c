import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, spatial

from aeinspect.assess.clusters import find_clusters, keeps_time_with
from aeinspect.assess.comparing import change_between
from aeinspect.assess.density import CELLS_A_RADIUS, Grid, busiest_circle, density_map
from aeinspect.assess.fates import Fate, fate_of_events
from aeinspect.assess.voting import vote
from aeinspect.survey.classes import BUILT_IN_CLASSES, UNKNOWN, UNLABELLED
from aeinspect.survey.tank import Floor
from tests.assess.surveys import FLOOR, GRID, scatter

CORROSION, FRICTION, RAIN, LEAK = 0, 3, 5, 6


@pytest.mark.parametrize("count", [10, 100, 1000, 20_000])
def test_an_even_scatter_seldom_shows_a_cluster(count):
    rng = np.random.default_rng(count)
    assert sum(bool(find_clusters(GRID, *scatter(rng, count))) for _ in range(100)) <= 3


@pytest.mark.parametrize(
    ("background", "patches"),
    [
        (0, [(3, 4, 0.2, 6)]),
        (300, [(-5, 5, 0.4, 20_000), (6, -3, 0.4, 25)]),
        (300, [(0, 0, 0.3, 400), (2.8, 0, 0.3, 200)]),
        (300, [(2, 2, 2.0, 3000)]),
        (300, [(14.6, 0, 0.2, 30)]),
        (100_000, [(0, 7, 0.5, 5000)]),
    ],
    ids=["tiny", "weak beside strong", "neighbours", "wide", "at the wall", "crowded"],
)
def test_each_patch_is_found_once_with_its_size(background, patches):
    for seed in range(5):
        found = find_clusters(GRID, *scatter(np.random.default_rng(seed), background, *patches))
        assert len(found) == len(patches)
        for cluster, (x_m, y_m, _, size) in zip(found, patches, strict=True):
            assert (cluster.x_m, cluster.y_m) == pytest.approx((x_m, y_m), abs=0.4)
            under = background * (cluster.radius_m / 15) ** 2
            assert len(cluster.members) - under == pytest.approx(size, rel=0.3)


def test_two_hundred_patches():
    places = [(x, y) for x in np.arange(-14, 15, 1.6) for y in np.arange(-14, 15, 1.6) if np.hypot(x, y) < 14]
    patches = [(x_m, y_m, 0.08, 30) for x_m, y_m in places[:200]]
    assert len(find_clusters(Grid(FLOOR, 0.02), *scatter(np.random.default_rng(0), 500, *patches))) == 200


def test_circle_sums_match_a_convolution():
    grid = Grid(Floor(False, 4, 9), 0.15)
    counts = np.random.default_rng(0).poisson(2, grid.shape)
    disc = np.hypot(*np.mgrid[-CELLS_A_RADIUS : CELLS_A_RADIUS + 1, -CELLS_A_RADIUS : CELLS_A_RADIUS + 1])
    expected = ndimage.convolve(counts, (disc <= CELLS_A_RADIUS) * 1, mode="constant")
    assert np.array_equal(grid.in_circles(counts), expected)


@pytest.mark.parametrize("patch", [(0, 0, 1, 0), (4, 4, 0.3, 200), (-6, 1, 1.5, 500)])
def test_the_busiest_circle_matches_a_fine_search(patch):
    points = scatter(np.random.default_rng(1), 2000, patch)
    tree, circle = spatial.KDTree(points.T), busiest_circle(GRID, *points)
    best = tree.query_ball_point(
        np.mgrid[-15:15:0.1, -15:15:0.1].reshape(2, -1).T, 1.5, return_length=True
    ).max()
    assert circle.events == len(tree.query_ball_point((circle.x_m, circle.y_m), 1.5))
    assert circle.events >= 0.95 * best - 1


def test_density_is_in_events_per_square_metre_and_hour():
    rng = np.random.default_rng(0)
    even = density_map(GRID, *scatter(rng, 200_000), 1800)
    assert np.nanmedian(even.values) == pytest.approx(400_000 / FLOOR.area_m2, rel=0.03)
    spot = density_map(GRID, *scatter(rng, 0, (13.5, -4, 0.1, 50)), 1800)
    assert np.nansum(spot.values) * spot.cell_m**2 == pytest.approx(100)
    row, column = np.unravel_index(np.nanargmax(spot.values), spot.values.shape)
    assert spot.origin_m + (np.array([column, row]) + 0.5) * spot.cell_m == pytest.approx((13.5, -4), abs=0.3)


def test_a_longer_survey_is_no_change_but_a_new_patch_is():
    rng = np.random.default_rng(0)
    before = scatter(rng, 300, (5, 5, 0.4, 100)), 3600
    same = change_between(GRID, before, (scatter(rng, 600, (5, 5, 0.4, 200)), 7200))
    assert not same.beyond_chance.any()
    grown = change_between(GRID, before, (scatter(rng, 300, (5, 5, 0.4, 100), (-8, 0, 0.3, 80)), 3600))
    x_m, y_m = GRID.centres_m(np.flatnonzero(grown.beyond_chance))
    assert len(x_m) and np.hypot(x_m + 8, y_m).max() < 2.5
    assert "largest rise" in grown.sentence


@pytest.mark.parametrize(
    ("hits", "expected"),
    [
        ([FRICTION, FRICTION, CORROSION], FRICTION),
        ([FRICTION, RAIN, RAIN, RAIN], RAIN),
        ([FRICTION] * 3 + [CORROSION] * 2, CORROSION),
        ([FRICTION] * 3 + [UNKNOWN] * 2, UNKNOWN),
        ([RAIN, RAIN, CORROSION, LEAK], LEAK),
        ([UNLABELLED] * 4 + [CORROSION], CORROSION),
        ([UNLABELLED, UNLABELLED, RAIN], UNLABELLED),
    ],
)
def test_an_event_is_noise_only_by_two_thirds(hits, expected):
    zeros = np.zeros(len(hits), int)
    assert vote(zeros, 1, np.array(hits), zeros + 0.9, zeros > 0, BUILT_IN_CLASSES).hit_class == [expected]


@given(st.lists(st.lists(st.sampled_from(Fate), min_size=3, max_size=8), max_size=10))
def test_an_event_falls_with_its_third_last_hit(events):
    fates = np.array([fate for hits in events for fate in hits], np.int8)
    hit_event = np.repeat(np.arange(len(events)), [len(hits) for hits in events] or 0)
    assert fate_of_events(fates, hit_event, len(events)).tolist() == [sorted(hits)[-3] for hits in events]


def test_a_remnant_is_put_down_to_a_noise_only_if_it_stops_when_the_noise_does():
    random = np.random.default_rng(0)
    noise_s, with_it_s = random.uniform(300, 540, 150), random.uniform(300, 540, 15)
    assert keeps_time_with(np.r_[with_it_s, 900], noise_s, 1500)
    corrosion_s = np.linspace(50, 1450, 6)
    assert not keeps_time_with(np.r_[with_it_s, corrosion_s], noise_s, 1500)
    # A noise that hardly stops leaves no time in which corrosion could show.
    assert not keeps_time_with(with_it_s - 290, noise_s - 290, 400)
