"""The compiled loops that fit a source to arrivals and search hits for events.

They share a file because the search calls the fit, and compiled code is cached file by file.
"""

import math
from typing import Any

import numpy as np

from aeinspect.survey.arrays import Array, Floats, Ints
from aeinspect.survey.compiled import kernel
from aeinspect.survey.events import NO_EVENT

Record = Any
# Nothing here allocates, and leaving out reference counts and unused wrappers shortens compiling.
_entry = kernel(_nrt=False, no_cfunc_wrapper=True)
_inner = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)

# A hit that an event caused but that is too late or early to fit it. It may not start another.
SPENT = -2
# Each event has its own timing noise, known only to these degrees of freedom before its arrivals are seen.
_NOISE_DOF = 3.0
# However heavy that law's tail, a misfit past this share of the span is two events taken for one.
_WORST_MISFIT = 0.015
_ROOT_TWO_PI = math.sqrt(2 * math.pi)


@_inner
def _misfit(arrival: Record, source: Record) -> float:
    """How much later than predicted it came. Leaves the prediction's gradient in `source.slope`."""
    place, slope = source.place, source.slope
    east, north, up = place[0] - arrival.x, place[1] - arrival.y, place[2] - arrival.z
    distance = math.sqrt(east * east + north * north + up * up) + 1e-12
    scale = place[3] / distance
    slope[0], slope[1], slope[2], slope[3] = east * scale, north * scale, up * scale, distance
    return arrival.range - source.start - place[3] * distance


@_inner
def _confine(source: Record) -> None:
    place = source.place
    shrink = min(1.0, source.radius * (1 - 1e-12) / math.sqrt(place[0] * place[0] + place[1] * place[1]))
    place[0] *= shrink
    place[1] *= shrink
    for p in range(4):
        place[p] = min(max(place[p], source.low[p]), source.high[p])


@_inner
def _start_from(arrival: Record, source: Record) -> None:
    _confine(source)
    source.start = 0.0
    source.start = _misfit(arrival, source)


@_inner
def _invert(source: Record) -> None:
    """Turn the normal matrix into the covariance, noting how far the arrivals shrank the prior."""
    matrix = source.covariance
    source.shrinkage = 1.0
    for p in range(4):
        scale = 1.0 / (max(matrix[p, p], 0.0) + source.damping[p])
        source.shrinkage *= source.damping[p] * scale
        matrix[p, p] = 1.0
        for q in range(4):
            matrix[p, q] *= scale
        for row in range(4):
            if row != p:
                factor = matrix[row, p]
                matrix[row, p] = 0.0
                for q in range(4):
                    matrix[row, q] -= factor * matrix[p, q]


@_inner
def _bounded_step(source: Record) -> float:
    """Find a Gauss-Newton step that slides along the bounds it meets. Returns the fall in squares."""
    place, step, bounded, normal, along = source.place, source.step, source.bounded, source.slope, source.last
    for p in range(4):
        step[p] = 0.0
        for q in range(4):
            bounded[p, q] = source.covariance[p, q]
            step[p] += bounded[p, q] * source.pull[q]
    for bound in range(3, -1, -1):
        for p in range(4):
            normal[p] = 1.0 if p == bound else 0.0
        wanted = place[bound] + step[bound]
        excess = wanted - min(max(wanted, source.low[bound]), source.high[bound])
        if bound < 2 and source.radius < math.inf:
            east, north = place[0] + step[0], place[1] + step[1]
            reach = math.sqrt(east * east + north * north)
            normal[0], normal[1] = east / reach, north / reach
            excess = max(reach - source.radius, 0.0) if bound == 0 else 0.0
        if excess == 0.0 or source.low[bound] == source.high[bound]:
            continue
        variance = 1e-300
        for p in range(4):
            along[p] = 0.0
            for q in range(4):
                along[p] += bounded[p, q] * normal[q]
            variance += along[p] * normal[p]
        for p in range(4):
            step[p] -= along[p] * excess / variance
            for q in range(4):
                bounded[p, q] -= along[p] * along[q] / variance
    fall = 0.0
    for p in range(4):
        fall += step[p] * source.pull[p]
    return fall


@_inner
def _fit(arrivals: Array, begin: Any, end: int, source: Record) -> None:
    """Least squares over the members, from the source's present place."""
    place, slope, mean, pull, matrix = source.place, source.slope, source.mean, source.pull, source.covariance
    least = math.inf
    for iteration in range(40):
        for p in range(4):
            mean[p] = pull[p] = 0.0
            for q in range(4):
                matrix[p, q] = 0.0
        count, total, squares = 0.0, 0.0, 0.0
        for index in range(begin, end):
            if arrivals[index].member:
                misfit = _misfit(arrivals[index], source)
                count, total, squares = count + 1, total + misfit, squares + misfit * misfit
                for p in range(4):
                    mean[p] += slope[p]
                    pull[p] += slope[p] * misfit
                    for q in range(p + 1):
                        matrix[p, q] += slope[p] * slope[q]
        # The start is linear, and centring the gradients takes it out of the equations.
        source.start += total / count
        source.squares, source.members = max(squares - total * total / count, 0.0), int(count)
        tolerance = 1e-4 * source.noise * source.noise + 1e-5 * source.squares
        if source.squares > least + tolerance and iteration < 39:
            for p in range(4):
                place[p] = source.last[p] + 0.4 * (place[p] - source.last[p])
            continue
        for p in range(4):
            mean[p] /= count
            pull[p] -= mean[p] * total
        for p in range(4):
            for q in range(p + 1):
                matrix[p, q] = matrix[q, p] = matrix[p, q] - count * mean[p] * mean[q]
        _invert(source)
        if least - source.squares < tolerance or iteration == 39 or abs(_bounded_step(source)) < tolerance:
            return
        least = source.squares
        for p in range(4):
            source.last[p] = place[p]
            place[p] += source.step[p]
        _confine(source)


@_entry
def fit_events(arrivals: Array, bounds: Ints, model: Array, fitted: Array) -> None:
    """Refine each row of `fitted` from its place. Event i has `arrivals[bounds[i]:bounds[i + 1]]`."""
    source = model[0]
    place, covariance = source.place, source.covariance
    for event in range(len(fitted)):
        result = fitted[event]
        place[0], place[1], place[2], place[3] = result.x, result.y, result.z, result.slowness
        _start_from(arrivals[bounds[event]], source)
        _fit(arrivals, bounds[event], bounds[event + 1], source)
        result.x, result.y, result.z, result.slowness = place[0], place[1], place[2], place[3]
        result.start, result.squares = source.start, source.squares
        result.xx, result.xy, result.yy = covariance[0, 0], covariance[0, 1], covariance[1, 1]


@_inner
def _place_from_three(a: Record, b: Record, c: Record, sign: float, source: Record) -> bool:
    """Put the source at one of the two places, at its usual height, that three arrivals allow."""
    height = source.usual_height
    bx, by, b_lag, cx, cy, c_lag = (
        b.x - a.x,
        b.y - a.y,
        b.range - a.range,
        c.x - a.x,
        c.y - a.y,
        c.range - a.range,
    )
    area = bx * cy - by * cx
    if area * area <= 1e-8 * (bx * bx + by * by) * (cx * cx + cy * cy):
        return False
    # Differences of squared distances make the place linear in its distance from a: u + v * distance.
    a_up, b_up, c_up = a.z - height, b.z - height, c.z - height
    b_term = (bx * bx + by * by + b_up * b_up - a_up * a_up - b_lag * b_lag) / 2
    c_term = (cx * cx + cy * cy + c_up * c_up - a_up * a_up - c_lag * c_lag) / 2
    ux, uy = (b_term * cy - c_term * by) / area, (c_term * bx - b_term * cx) / area
    vx, vy = (c_lag * by - b_lag * cy) / area, (b_lag * cx - c_lag * bx) / area
    square, linear, constant = vx * vx + vy * vy - 1, ux * vx + uy * vy, ux * ux + uy * uy + a_up * a_up
    distance = constant / (sign * math.sqrt(max(linear * linear - square * constant, 0.0)) - linear + 1e-300)
    if not -4 * source.noise <= distance + min(0.0, min(b_lag, c_lag)) < 1e6:
        return False
    place = source.place
    place[0], place[1], place[2], place[3] = a.x + ux + vx * distance, a.y + uy + vy * distance, height, 1.0
    _start_from(a, source)
    return True


@_inner
def _burst(crowd: int, span: float, sensors: int, source: Record) -> float:
    """The clutter that the other hits about the event show, which an overlap or echoes make far higher."""
    return math.log(max(crowd - source.members - 2.0, 1e-30) / (2 * span * sensors))


@_inner
def _evidence(near: Array, count: int, crowd: int, span: float, sensors: Floats, source: Record) -> float:
    """The log odds that the members are one event at the fitted place, against their being unrelated."""
    members, place, noise = float(source.members), source.place, source.noise
    dof = max(members - source.unknowns, 0.0)
    if source.squares > (dof + 1) * max(4 * noise, _WORST_MISFIT * span) ** 2:
        return -math.inf
    burst = _burst(crowd, span, len(sensors), source)
    clutter, activity, farthest = 0.0, math.inf, 0.0
    for index in range(count):
        hit = near[index]
        if hit.member:
            _misfit(hit, source)
            clutter += max(hit.clutter, burst)
            activity, farthest = min(activity, hit.activity), max(farthest, source.slope[3])
    # A sound is heard out to some distance, and within it a sensor misses it with some unknown chance.
    within = 0.0
    for sensor in range(len(sensors)):
        east, north, up = (
            sensors[sensor, 0] - place[0],
            sensors[sensor, 1] - place[1],
            sensors[sensor, 2] - place[2],
        )
        within += east * east + north * north + up * up <= farthest * farthest * (1 + 1e-9)
    hearing = math.lgamma(members) + math.lgamma(within - members + 1) - math.lgamma(within + 1)
    half = (_NOISE_DOF + dof) / 2
    timing = math.lgamma(half) - math.lgamma(_NOISE_DOF / 2) - dof / 2 * math.log(_NOISE_DOF / 2)
    timing -= half * math.log(1 + source.squares / (_NOISE_DOF * noise * noise))
    timing += math.log(source.shrinkage / members) / 2 - (members - 1) * math.log(_ROOT_TWO_PI * noise)
    return activity - clutter + timing + hearing - math.log(float(len(sensors)))


@_inner
def _choose_members(
    near: Array, count: int, reach: float, burst: float, favourite: Ints, source: Record
) -> int:
    """Give each sensor the hit, if any, that the other members predict better than chance does.

    Returns how many hits joined or left, or -1 if too few remain to fit.
    """
    slope, mean = source.slope, source.mean
    for index in range(count):
        favourite[near[index].sensor] = -1
    for index in range(count):
        hit = near[index]
        misfit = _misfit(hit, source)
        if abs(misfit) > reach and not hit.member:
            continue
        leverage = 1.0 / source.members
        for p in range(3):
            for q in range(3):
                leverage += (slope[p] - mean[p]) * source.covariance[p, q] * (slope[q] - mean[q])
        dof = _NOISE_DOF + max(source.members - source.unknowns, 0)
        squares, widening = source.squares, 1 + leverage
        if hit.member:
            widening = 1 / max(1 - leverage, 1e-9)
            misfit *= widening
            dof, squares = dof - 1, max(squares - misfit * misfit / widening, 0.0)
        spread = (_NOISE_DOF * source.noise * source.noise + squares) * widening
        hit.gain = (
            -(math.log(2 * math.pi * spread / dof) + (dof + 1) * math.log(1 + misfit * misfit / spread)) / 2
        )
        hit.gain -= max(hit.clutter, burst)
        if hit.member and (widening > 100 or source.members <= source.unknowns):
            hit.gain = math.inf
        best = favourite[hit.sensor]
        if hit.gain > (0.0 if best < 0 else near[best].gain):
            favourite[hit.sensor] = index
    changes = members = 0
    for index in range(count):
        chosen = favourite[near[index].sensor] == index
        changes += chosen != near[index].member
        members += chosen
        near[index].member = chosen
    return changes if members >= 3 else -1


@kernel(inline="always")
def _grow(
    near: Array, count: int, crowd: int, span: float, sensors: Floats, favourite: Ints, source: Record,
    steps: int, best: Record,
) -> None:  # fmt: skip
    """From three members, fit and choose members in turn. What beats `best` replaces it."""
    place, reach, changes = source.place, 8 * source.noise, 1
    for step in range(steps + 1):
        if changes:
            _fit(near, np.int64(0), count, source)
            # The neighbours are those that suit the seed, so an event without it may lack some of its hits.
            if near[0].member and (source.members > source.unknowns or steps == 0):
                evidence = _evidence(near, count, crowd, span, sensors, source)
                if steps == 0:
                    apart = math.sqrt((place[0] - best.x) ** 2 + (place[1] - best.y) ** 2)
                    if abs(evidence - best.evidence) < 3:
                        best.rival = max(best.rival, apart)
                    elif evidence > best.evidence:
                        best.rival = 0.0
                if evidence > best.evidence:
                    best.x, best.y, best.z, best.start = place[0], place[1], place[2], source.start
                    best.evidence, best.squares = evidence, source.squares
                    best.members, best.unknowns = source.members, source.unknowns
                    for index in range(count):
                        near[index].kept = near[index].member
        if step == steps:
            return
        burst = _burst(crowd, span, len(sensors), source)
        changes = _choose_members(near, count, reach, burst, favourite, source)
        if changes < 0 or (changes == 0 and step > 0):
            return
        reach = 32 * source.noise if step == 0 and changes else max(32 * source.noise, 0.1 * span)


@_inner
def _gather(hits: Array, seed: int, span: float, noise: float, near: Array) -> tuple[int, int]:
    """Copy the seed and the free hits that could share its source. Counts them, and all free hits about."""
    first = hits[seed]
    near[0] = first
    count = crowd = 1
    slack = 0.05 * span + 6 * noise
    for direction in range(-1, 2, 2):
        for offset in range(1, len(near) // 2):
            index = seed + direction * offset
            if not 0 <= index < len(hits):
                break
            hit = hits[index]
            lag = abs(hit.range - first.range)
            if lag > 1.05 * span + slack:
                break
            if hit.event == NO_EVENT:
                crowd += 1
                east, north, up = hit.x - first.x, hit.y - first.y, hit.z - first.z
                apart = math.sqrt(east * east + north * north + up * up)
                if hit.sensor != first.sensor and lag <= 1.05 * apart + slack:
                    near[count] = hit
                    count += 1
    return count, crowd


@_entry
def search(
    hits: Array, sensors: Floats, span: float, models: Array, needed: float, effort: int, steps: int,
    near: Array, favourite: Ints, found: Array, events: int,
) -> int:  # fmt: skip
    """Give an event to every set of free hits, in time order, whose evidence reaches `needed`.

    Each hit in turn seeds sources with pairs of its neighbours, for about `effort` predictions. With no
    `steps` of growth the events have three hits. They fill `found` from row `events`; returns the new count.
    """
    noise, shuffle = models[0].noise, events
    for seed in range(len(hits)):
        if hits[seed].event != NO_EVENT or hits[seed].hope < needed:
            continue
        count, crowd = _gather(hits, seed, span, noise, near)
        most_evidence = 20 - (min(count, len(sensors)) - 3) * (hits[seed].clutter + math.log(noise))
        if not (count > 3 and most_evidence > needed if steps else count >= 3 and crowd <= 5):
            continue
        best, others = found[events], count - 1
        best.evidence, best.members, best.rival = -math.inf, 0, 0.0
        for source in models:
            # Three hits give 3, and in a crowd others add to that by chance.
            source.support = 3.02 + max(count - 12, 0) * 24 * noise / span if steps else 0.0
        pairs = others * (others - 1) // 2
        shuffle = (shuffle * 1103515245 + 12345) & 0x7FFFFFFF
        for trial in range(min(pairs, 1 + effort // count)):
            # A prime stride visits every pair once, in no order that the geometry could line up with.
            pair = (shuffle // 256 + trial * 1_000_003) % pairs
            second = 1 + pair % others
            third = 1 + (second + pair // others) % others
            for choice in range(2 * len(models)):
                source, sign = models[choice // 2], 1.0 - 2 * (choice % 2)
                if not _place_from_three(near[0], near[second], near[third], sign, source):
                    continue
                support = 0.0
                for index in range(count):
                    misfit = _misfit(near[index], source) / (4 * noise)
                    support += 1 / (1 + misfit * misfit)
                    near[index].member = index == 0
                near[second].member = near[third].member = True
                if support > source.support and (best.members < count or steps == 0):
                    source.support = support + 0.05 if steps else 0.0
                    _grow(near, count, crowd, span, sensors, favourite, source, steps, best)
            # Stop once a pair from an event as large as the best would very likely have been drawn.
            share = best.members / count
            if best.members > 4 and (share > 0.83 or (trial + 1) * share * share > 3):
                break
        sound = best.members >= 5 and best.evidence > 12
        if best.evidence >= needed or (sound and crowd <= 1.2 * best.members):
            _claim(hits, near, count, span, favourite, models[0], best, events)
            events += 1
        elif sound:
            for index in range(count):
                if near[index].kept:
                    hits[near[index].row].hope = best.evidence
    return events


@_inner
def _claim(
    hits: Array, near: Array, count: int, span: float, heard: Ints, source: Record, best: Record, event: int
) -> None:
    """Take the kept hits, and spend those that are near enough to be the same sound on other sensors."""
    place = source.place
    place[0], place[1], place[2], place[3], source.start = best.x, best.y, best.z, 1.0, best.start
    for index in range(count):
        heard[near[index].sensor] = 0
    for index in range(count):
        heard[near[index].sensor] += near[index].kept
    for index in range(count):
        hit = near[index]
        lone = best.members >= 5 and not heard[hit.sensor] and hit.clutter + math.log(span) < -1.5
        if hit.kept:
            hits[hit.row].event = event
        elif lone and -0.05 * span < _misfit(hit, source) < 0.1 * span:
            hits[hit.row].event = SPENT
