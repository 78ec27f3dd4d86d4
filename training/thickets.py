"""Subjects that fill the view with fine parts: clouds of hair, dense foliage and wire baskets."""

import numpy as np

from training import subjects, textures
from training.drawing import blur, curves, draw_strands, fractal, log_uniform, mix, noise
from training.textures import pick


def tangle(rng, photos, size):
    """Long loose hair, in a cloud or hanging in locks. Each strand shines at one angle."""
    base = textures.surface(rng, photos, size).mean(axis=(0, 1)) * 0.9 + 0.03
    field = subjects.outline(rng, size) - rng.uniform(0, 0.4) * size
    down, right = (each.mean() for each in np.gradient(field))
    outward, hanging = np.arctan2(-down, -right), rng.random() < 0.5
    heading = outward + rng.choice([-1, 1]) * rng.uniform(1.1 if hanging else 0, 1.6)
    colours = base * np.exp(0.25 * noise(rng, size, 70) - 0.2)[..., None]
    layer = subjects.layer_of(colours.clip(0, 1), (field / 4 + 0.5).clip(0, 1))
    reach, shine, gloss = log_uniform(rng, 8, 45), rng.uniform(0, np.pi), log_uniform(rng, 0.1, 2)
    width, steps = log_uniform(rng, 0.15, 0.7), 24
    locks = int(log_uniform(rng, 12, 70)), int(log_uniform(rng, 5, 36)), rng.uniform(0.2, 0.9)
    strays = int(log_uniform(rng, 10, 60 if hanging else 400)), 1, rng.uniform(0.7, 2.6)
    for count, strands, bend in (locks, strays):
        middles = _scattered(rng, np.exp(-abs(field + 4) / reach), count)
        angles = heading + rng.normal(0, bend / 4, count)
        guides = curves(rng, middles, angles, rng.uniform(70, 240, count), bend, steps=steps)
        guides += (middles - guides[:, steps // 2])[:, None]
        along = np.linspace(0, 1, steps)[:, None]
        roots, tips = rng.normal(0, log_uniform(rng, 1.5, 8), (2, count * strands, 1, 2))
        paths = guides.repeat(strands, axis=0) + roots * (1 - along) + 1.5 * tips * along
        moves = np.gradient(paths, axis=1)
        facing = np.cos(np.arctan2(moves[..., 1], moves[..., 0]) - shine) ** 16
        light = np.exp(rng.normal(0, rng.uniform(0.1, 0.35), (len(paths), 1))) * (
            0.8 + gloss * facing * rng.random((len(paths), 1)) ** 2
        )
        widths = width * np.exp(rng.normal(0, 0.25, (len(paths), 1))) * np.sin(np.pi * along.T)
        draw_strands(layer, paths, widths.clip(0), (base * light[..., None]).clip(0, 1))
    return layer


def foliage(rng, photos, size):
    """Ranks of leaves or yarn, each of which shades the last, with a few gaps through them all."""
    inside = subjects.outline(rng, size) + rng.uniform(0, 0.6) * size
    width, hanging = log_uniform(rng, 4, 28), rng.random() < 0.4
    length = rng.uniform(90, 220) if hanging else width * rng.uniform(2, 6) + 15
    palette = np.array([textures.plain(rng, 4)[0, 0] for _ in range(pick(rng, [1, 1, 2, 5]))])
    if rng.random() < 0.5:
        palette[0] = textures.surface(rng, photos, size).mean(axis=(0, 1))
    count = int(rng.uniform(0.5, 1.1) * (inside > 0).sum() / (width * length)) + 2
    profile = np.sin(np.linspace(0.15, 3.1, 9)) ** (0.05 if hanging else rng.uniform(0.3, 1))
    heading, grain = rng.uniform(0, np.pi), rng.uniform(0.02, 0.25)
    layer = np.zeros((size, size, 4), np.float32)
    for _ in range(4):
        middles = _scattered(rng, (inside > 0) + 1e-4, count)
        angles = heading + rng.normal(0, 0.15 if hanging else 1.5, count)
        paths = curves(rng, middles, angles, length * rng.uniform(0.6, 1.3, count), 0.4, steps=9)
        paths += (middles - paths[:, 4])[:, None]
        widths = width * rng.uniform(0.6, 1.2, (count, 1)) * profile
        shades = palette[rng.integers(len(palette), size=count)]
        rank = np.zeros_like(layer)
        draw_strands(rank, paths, widths, shades * np.exp(rng.normal(0, 0.25, (count, 1))))
        cover = rank[..., 3]
        rounded = (blur(cover, width / 5) - 0.8) + grain * fractal(rng, size, 12, 2, 0.8)
        colours = subjects.lit(rank[..., :3] / (cover[..., None] + 1e-6), rounded)
        layer[..., :3] *= 1 - rng.uniform(0.2, 0.8) * blur(cover, rng.uniform(2, 9))[..., None]
        layer = mix(layer, subjects.layer_of(colours, np.ones_like(cover)), cover)
    return layer


def basket(rng, photos, size):
    """Two walls of bright wire, with something solid between them."""
    within = (subjects.outline(rng, size, angular=True) + rng.uniform(10, 70)).clip(0, 1)
    colours, alpha = subjects.body(rng, photos, size, angular=True)
    metal, pitch = textures.plain(rng, size), log_uniform(rng, 5, 24)
    width, angle = pitch * rng.uniform(0.12, 0.35), rng.uniform(0, np.pi)

    def wall(scale):
        cover = subjects.netting(rng, size, pitch * scale, width * scale, (angle, angle + 1.3))
        light = 0.4 * noise(rng, size, pitch / 2) + 0.2 * noise(rng, size, 60)
        return subjects.layer_of(subjects.lit(metal, light), np.ones_like(cover)), cover

    layer = np.zeros((size, size, 4), np.float32)
    if rng.random() < 0.6:
        layer = blur(mix(layer, *wall(0.8)), rng.uniform(0, 1.2))
    layer = mix(layer, subjects.layer_of(colours, np.ones_like(alpha)), alpha)
    return mix(layer, *wall(1)) * within[..., None]


def _scattered(rng, density, count):
    """(x, y) points, drawn by `density`."""
    chances = density[::4, ::4].astype(float)
    cells = rng.choice(chances.size, count, p=chances.ravel() / chances.sum())
    corners = np.column_stack(np.unravel_index(cells, chances.shape)[::-1])
    return 4 * (corners + rng.random((count, 2)))
