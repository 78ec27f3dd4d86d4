"""Belief propagation against brute force, and against a plain implementation."""

import itertools

import numpy as np
import pytest

from automatte.numerics.belief_propagation import FORBIDDEN, NO_GUESS, Grid, Propagation

STEPS = [(0, 1), (0, -1), (1, 0), (-1, 0)]


def random_penalties(rng, count):
    upper = np.triu(rng.random((count, count)), 1)
    return (upper + upper.T).astype(np.float32)


def start(nodes, edges, costs, penalties, guess=None):
    """Set up a problem whose `edges` map pairs of pixels, in reading order, to weights."""
    across, down = np.zeros((2, *nodes.shape), np.float32)
    for (first, second), weight in edges.items():
        (across if first[0] == second[0] else down)[first] = weight
    grid = Grid(nodes, across[:, :-1], down[:-1])
    guess = np.full(nodes.shape, NO_GUESS) if guess is None else guess
    beliefs = Propagation(grid, penalties, guess)
    beliefs.costs[:] = grid.gather(costs)
    return grid, beliefs


def random_tree(rng, root, size):
    pixels, edges = [root], {}
    while len(pixels) < size:
        parent = pixels[rng.integers(len(pixels))]
        child = tuple(np.add(parent, STEPS[rng.integers(4)]).tolist())
        if child not in pixels and min(child) >= 0:
            pixels.append(child)
            edges[min(parent, child), max(parent, child)] = 1.5 * rng.random()
    return pixels, edges


def brute_force(pixels, edges, costs, penalties):
    choices = np.array(list(itertools.product(range(len(costs)), repeat=len(pixels))))
    level = dict(zip(pixels, choices.T, strict=True))
    energy = sum(costs[level[pixel], *pixel] for pixel in pixels)
    energy += sum(weight * penalties[level[a], level[b]] for (a, b), weight in edges.items())
    return choices[energy.argmin()].tolist()


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(("levels", "size"), [(2, 12), (4, 7), (11, 4), (25, 3)])
def test_equals_brute_force_on_trees(seed, levels, size):
    rng = np.random.default_rng(seed)
    # The roots lie at the picture's corner, and where four tiles meet.
    pixels, edges = random_tree(rng, [(0, 0), (3, 15), (4, 16)][seed % 3], size)
    nodes = np.zeros(np.max(pixels, axis=0) + 1, bool)
    nodes[*np.transpose(pixels)] = True
    penalties = random_penalties(rng, levels)
    guess = rng.integers(NO_GUESS, levels, nodes.shape)
    costs = rng.random((levels, *nodes.shape), np.float32)
    grid, beliefs = start(nodes, edges, costs, penalties, guess)
    for _ in range(2):
        beliefs.run(50, 0.0)
        found = grid.scatter(beliefs.levels)
        assert [found[pixel] for pixel in pixels] == brute_force(pixels, edges, costs, penalties)
        # The second run starts from the first one's messages.
        costs = rng.random(costs.shape, np.float32)
        beliefs.costs[:], beliefs.stale[:] = grid.gather(costs), True


def plain_propagation(edges, costs, penalties, sweeps):
    inbox = {pixel: {} for pixel in np.ndindex(costs.shape[1:])}
    for a, b in edges:
        inbox[a][b] = inbox[b][a] = 0
    levels = np.zeros(costs.shape[1:])
    for _, colour, (pixel, heard) in itertools.product(range(sweeps), (0, 1), inbox.items()):
        if sum(pixel) % 2 == colour:
            belief = costs[:, *pixel] + sum(heard.values())
            levels[pixel] = belief.argmin()
            for other, message in heard.items():
                weight = edges[min(pixel, other), max(pixel, other)]
                inbox[other][pixel] = (belief - message + weight * penalties).min(axis=1)
    return levels


def test_equals_a_plain_implementation_on_a_grid_with_loops():
    rng = np.random.default_rng(0)
    shape = (7, 37)
    edges = {
        ((y, x), (y + dy, x + dx)): 0.6 * rng.random()
        for (y, x), (dy, dx) in itertools.product(np.ndindex(shape), [(0, 1), (1, 0)])
        if y + dy < shape[0] and x + dx < shape[1]
    }
    costs, penalties = rng.random((5, *shape)), random_penalties(rng, 5)
    grid, beliefs = start(np.ones(shape, bool), edges, costs, penalties)
    beliefs.run(6, 0.0)
    expected = plain_propagation(edges, costs, penalties, 6)
    assert (expected != costs.argmin(axis=0)).mean() > 0.2
    assert np.array_equal(grid.scatter(beliefs.levels), expected)


@pytest.mark.parametrize("shape", [(1, 70), (70, 1)])
@pytest.mark.parametrize("end", [0, -1])
def test_news_wakes_settled_tiles(shape, end):
    pixels = list(np.ndindex(shape))
    costs = np.zeros((3, *shape))
    edges = dict.fromkeys(itertools.pairwise(pixels), 1)
    penalties = 1 - np.eye(3, dtype=np.float32)
    grid, beliefs = start(np.ones(shape, bool), edges, costs, penalties)
    beliefs.run(100, 1e-4)
    costs[:2, *pixels[end]] = FORBIDDEN
    beliefs.costs[:], beliefs.stale[:, range(grid.count)[end]] = grid.gather(costs), True
    beliefs.run(100, 1e-4)
    assert (grid.scatter(beliefs.levels) == 2).all()
