"""Neighbourhoods and best paths. Both look at a bounded number of edges, however large a hub is."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count

from gumption.graph.edges import NO_ANSWER, Edge
from gumption.graph.selection import Key, Selection
from gumption.graph.spelling import find_nodes

FAN = 2000  # a search follows this many of a node's strongest edges, in each direction
BUDGET = 30_000  # and looks at about this many edges in all
STEP = 0.95  # what each further edge costs, so that of two equally sure paths the shorter wins


@dataclass(frozen=True)
class Route:
    """A path. `score` is the product of its edges' plausibilities; a seed counts as 1."""

    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]
    score: float


def neighbourhood(selection: Selection, centre: Collection[int], hops: int, limit: int) -> list[Edge]:
    """Ring by ring. Each ring takes an equal share of what is left, spread evenly over its nodes."""
    found: dict[Key, None] = {}
    groups, visited = [list(centre)], {*centre, *find_nodes(selection.database, NO_ANSWER)}
    for hop in range(hops):
        room = math.ceil((limit - len(found)) / (hops - hop))
        share = math.ceil(room / len(groups))
        goal, ring = len(found) + room, list[int]()
        for nodes in groups:
            both = [
                *selection.best(nodes, None, None, share + 1),
                *selection.best(None, None, nodes, share + 1),
            ]
            fresh = [key for key, _ in sorted(both, key=lambda pair: -pair[1]) if key not in found]
            for key in fresh[: min(share, goal - len(found))]:
                found[key] = None
                ring += {key[0], key[2]} - visited
                visited.update(key[::2])
            if len(found) == goal:
                break
        if not (groups := [[node] for node in ring]):
            break
    return list(selection.edges(found))


def best_paths(
    selection: Selection, starts: Collection[int], ends: Collection[int], k: int, longest: int, directed: bool
) -> list[Route]:
    steps: dict[int, list[tuple[int, Key, float]]] = defaultdict(list)  # node: (next node, edge, cost)
    void = find_nodes(selection.database, NO_ANSWER).keys() - {*starts, *ends}
    for key, strength in _between(selection, starts, ends, longest, directed).items():
        if key[2] in void:
            continue
        # An unjudged edge has only the model's probability to go by.
        cost = -math.log(STEP * max(min(strength, 1) if strength >= 0 else strength + 2, 1e-9))
        steps[key[0]].append((key[2], key, cost))
        if not directed:
            steps[key[2]].append((key[0], key, cost))
    routes = []
    for cost, nodes, keys in _cheapest(steps, starts, ends, longest):
        edges = tuple(selection.edges(keys))
        names = {
            node: text
            for key, e in zip(keys, edges, strict=True)
            for node, text in zip(key[::2], (e.subject, e.object), strict=True)
        }
        score = min(round(math.exp(-cost) / STEP ** len(keys), 12), 1.0)
        routes.append(Route(tuple(names[node] for node in nodes), edges, score))
        if len(routes) == k:
            break
    return routes


def _between(
    selection: Selection, starts: Collection[int], ends: Collection[int], longest: int, directed: bool
) -> dict[Key, float]:
    """The edges met when searching from both ends, always on the side that has fewer nodes to try."""
    found = dict(selection.best(starts, None, ends, FAN))
    if not directed:
        found.update(selection.best(ends, None, starts, FAN))
    rings, visited = [list(starts), list(ends)], [set(starts), set(ends)]
    for depth in range(longest):
        side = depth if depth < 2 else int(len(rings[1]) < len(rings[0]))
        goal, ring = len(found) + (BUDGET - len(found)) // (longest - depth), list[int]()
        for place, node in enumerate(rings[side]):
            if (room := goal - len(found)) <= 0:
                break
            fan = min(FAN, max(room // (len(rings[side]) - place), 50))
            outgoing = selection.best([node], None, None, fan) if not (directed and side) else ()
            incoming = selection.best(None, None, [node], fan) if not directed or side else ()
            for key, strength in (*outgoing, *incoming):
                found[key] = strength
                ring += {key[0], key[2]} - visited[side]
                visited[side].update(key[::2])
        rings[side] = ring
    return found


def _cheapest(
    steps: dict[int, list[tuple[int, Key, float]]],
    starts: Collection[int],
    ends: Collection[int],
    longest: int,
) -> Iterator[tuple[float, tuple[int, ...], tuple[Key, ...]]]:
    """Paths that visit no node twice, cheapest first: A* on the exact cost of the steps that are left."""
    left = [dict.fromkeys(ends, 0.0)]  # left[n][node]: the least cost to an end in at most n steps
    for _ in range(longest - 1):
        known, further = left[-1], dict(left[-1])
        for node, options in steps.items():
            for onward, _, cost in options:
                if onward in known and cost + known[onward] < further.get(node, math.inf):
                    further[node] = cost + known[onward]
        left.append(further)
    order = count(0, -1)  # the newest of equals first, which reaches an end soonest
    queue: list[tuple[float, int, float, tuple[int, ...], tuple[Key, ...]]]
    queue = sorted((0.0, next(order), 0.0, (start,), ()) for start in starts if start not in ends)
    while queue and -next(order) < 20 * BUDGET:
        _, _, spent, nodes, keys = heapq.heappop(queue)
        if nodes[-1] in ends:
            yield spent, nodes, keys
            continue
        rest = left[longest - len(nodes)]
        for onward, key, cost in steps.get(nodes[-1], ()):
            if onward in rest and onward not in nodes and onward not in starts:
                estimate = round(spent + cost + rest[onward], 9)
                heapq.heappush(queue, (estimate, next(order), spent + cost, (*nodes, onward), (*keys, key)))
