"""Generated pieces of subjects. Each is a square layer of premultiplied RGBA."""

import cv2
import numpy as np

from training import textures
from training.drawing import blur, curves, depth, draw_strands, fractal, log_uniform, mix, noise
from training.textures import pick


def layer_of(colours, alpha):
    return np.dstack([colours * alpha[..., None], alpha]).astype(np.float32)


def outline(rng, size, angular=False):
    """A field that is about the signed distance to a body's edge, with limbs and holes."""
    ys, xs = np.indices((size, size), np.float32) - size / 2

    def half_plane(angle, offset):
        return xs * np.float32(np.cos(angle)) + ys * np.float32(np.sin(angle)) + np.float32(offset)

    angle = rng.uniform(0, 2 * np.pi)
    field = half_plane(angle, rng.normal(0, size / 14))
    if angular:
        for _ in range(rng.integers(4)):
            other = half_plane(angle + rng.normal(0, 1.2), rng.normal(0, size / 5))
            field = pick(rng, [np.minimum, np.maximum])(field, other)
        return field + rng.uniform(0, 6) * (rng.random() < 0.6) * noise(rng, size, size)
    wavelength = log_uniform(rng, size / 4, size)
    roughness = fractal(rng, size, wavelength, pick(rng, [4, 12, 30]), rng.uniform(0.2, 0.5))
    field += wavelength * rng.uniform(0.05, 0.45) * roughness
    slope = np.hypot(*np.gradient(field))
    return field / blur(slope, 2).clip(0.3)


def body(rng, photos, size, angular=False):
    """The colours and alpha of a solid with a shaded rim."""
    field = outline(rng, size, angular)
    alpha = (field / 1.2 + 0.5).clip(0, 1)
    for adds in (True, False):
        if rng.random() < 0.3:
            count = rng.integers(1, 4)
            starts, angles = _roots(rng, alpha, count, 0)
            paths = curves(
                rng, starts, angles + np.pi * (not adds), rng.uniform(10, 110, count), 0.6
            )
            parts = np.zeros((size, size, 4), np.float32)
            widths = np.geomspace(*[log_uniform(rng, 2, 26) for _ in range(2)], 12)
            paths += rng.normal(0, 0 if adds else 10, (count, 1, 2))
            draw_strands(parts, paths, np.tile(widths, (count, 1)), np.zeros((count, 3)))
            alpha = mix(alpha, np.float32(adds), parts[..., 3])
    inward = depth(alpha > 0.5).clip(0)
    colours = textures.surface(rng, photos, size)
    for _ in range(rng.integers(3) if angular else rng.random() < 0.3):
        # Trims, panels and highlights run beside the edge, and are easily taken for it.
        middle = rng.uniform(0, 20) + rng.uniform(0, 8) * noise(rng, size, size / 2)
        stripe = (log_uniform(rng, 1, 12) - abs(inward - middle)) / log_uniform(rng, 1, 4)
        part = stripe if rng.random() < 0.6 else outline(rng, size, angular)
        colours = mix(colours, textures.surface(rng, photos, size), part.clip(0, 1))
    rim = np.exp(-inward / log_uniform(rng, 1.5, 16)) * (
        rng.normal(0, 0.3) + noise(rng, size, 90) / 5
    )
    return lit(colours, rim), alpha


def lit(colours, light):
    light = light.clip(-0.85, 0.85)[..., None]
    return (colours * (1 + light) + light.clip(0) * 0.25).clip(0, 1)


def _roots(rng, alpha, count, deepest):
    """Points up to `deepest` inside the edge, and the outward direction at each."""
    inward = depth(alpha > 0.5)
    ys, xs = np.nonzero((inward > 0) & (inward < deepest + 1.5))
    if len(ys) == 0:
        return rng.uniform(0, len(alpha), (count, 2)), rng.uniform(0, 2 * np.pi, count)
    chosen = rng.integers(len(ys), size=count)
    down, right = (each[ys[chosen], xs[chosen]] for each in np.gradient(blur(inward, 5)))
    return np.column_stack([xs[chosen], ys[chosen]]) + rng.random((count, 2)), np.arctan2(
        -down, -right
    )


def _at(picture, points):
    xs, ys = points.astype(int).clip(0, len(picture) - 1).T
    return picture[ys, xs]


def _add_locks(rng, layer, colours, alpha, locks, strands, length, comb, curl=0.0):
    """Locks of strands, each of which follows a guide that is combed along the edge."""
    size, steps = len(layer), int(np.clip(length / (2.5 if curl else 6), 4, 36))
    starts, angles = _roots(rng, alpha, locks, min(length / 2, 25))
    angles += comb + rng.uniform(0.05, 0.5) * (
        _at(noise(rng, size, 40), starts) + rng.normal(0, 0.5, locks)
    )
    lengths = length * np.exp(rng.normal(0, 0.3, locks) + 0.3 * _at(noise(rng, size, 50), starts))
    bend, period = rng.uniform(0.2, 1.1), log_uniform(rng, 16, 70)
    guides = curves(rng, starts, angles, lengths, bend, curl, period, steps)
    count, along = locks * strands, np.linspace(0, 1, steps)[:, None]
    spread = log_uniform(rng, 1.2, 4 + length / 12)
    roots, tips = rng.normal(0, spread, (2, count, 1, 2))
    tips = tips * log_uniform(rng, 0.4, 2.5) * np.exp(rng.normal(0, 0.5, (count, 1, 1)))
    paths = guides.repeat(strands, axis=0) + roots * (1 - along) + tips * along
    ends = rng.uniform(0.45, 1, (count, 1))
    widths = log_uniform(rng, 0.15, 1.1) * np.exp(rng.normal(0, 0.3, (count, 1)))
    widths = widths * ((ends - along.T) / rng.uniform(0.1, 0.7)).clip(0, 1)
    shades = _at(blur(colours, 3), starts) * np.exp(rng.normal(0, rng.uniform(0, 0.25), (locks, 1)))
    shades = shades.repeat(strands, axis=0) * np.exp(
        rng.normal(0, rng.uniform(0.03, 0.3), (count, 1))
    )
    draw_strands(layer, paths, widths, shades.clip(0, 1))


def hairy(rng, photos, size, base=None):
    """Fur, straight hair or curls, with stray hairs and whiskers."""
    colours, alpha = base or body(rng, photos, size)
    kind = pick(rng, ["fuzz", "fur", "hair", "curls"], [0.17, 0.33, 0.32, 0.18])
    if base is None and kind in ("hair", "curls"):
        colours = colours.mean(axis=(0, 1)) * 0.6 + blur(colours, 3) * 0.4
        colours *= np.float32(pick(rng, [1, 1, 0.3]))
    layer, side = layer_of(colours, blur(alpha, rng.uniform(0, 2))), rng.choice([-1, 1])

    def add(locks, strands, length, comb, curl=0.0):
        locks = int(log_uniform(rng, *locks) * size / 160) + 1
        strands, length = int(log_uniform(rng, *strands)), log_uniform(rng, *length)
        _add_locks(
            rng, layer, colours, alpha, locks, strands, length, side * rng.uniform(*comb), curl
        )

    if kind == "fuzz":
        add((150, 600), (1, 3), (3, 10), (0, 1.2), rng.uniform(0, 1.5))
    elif kind == "fur":
        add((60, 220), (5, 16), (8, 40), (0, 1.25))
    elif kind == "hair":
        add((12, 50), (8, 36), (40, 130), pick(rng, [(1, 1.55), (0, 1.4)]), rng.uniform(0, 0.4))
    else:
        add((12, 50), (4, 14), (35, 100), (0, 1.5), rng.uniform(0.8, 2.6))
    if rng.random() < 0.55:
        add((2, 40), (1, 2), (20, 110), (0, 1.5), rng.uniform(0, 1.2) * (rng.random() < 0.5))
    if rng.random() < 0.3:
        add_whiskers(rng, layer, alpha)
    # Thin hair catches the light.
    thin = 1 - blur(layer[..., 3], rng.uniform(1, 5))
    glow = thin * (rng.normal(0.15, 0.35) + 0.2 * noise(rng, size, 60))
    return layer_of(lit(layer[..., :3] / (layer[..., 3:] + 1e-6), glow), layer[..., 3])


def add_whiskers(rng, layer, alpha):
    """A fan of whiskers, or a stem, a wire or an aerial."""
    count = pick(rng, [1, 2, *rng.integers(3, 10, 2)])
    start, angle = _roots(rng, alpha, 1, 15)
    starts, angles = start + rng.normal(0, 5, (count, 2)), angle + rng.normal(0, 0.4, count)
    bend, width = pick(rng, [0, 0.35, 0.35]), log_uniform(rng, 0.7, 3.5 if count < 3 else 2)
    paths = curves(rng, starts, angles, rng.uniform(40, 170, count), bend, steps=20)
    widths = np.tile(np.linspace(width, pick(rng, [0.2, width]), 20), (count, 1))
    own = _at(layer, start)[0, :3]
    draw_strands(
        layer,
        paths,
        widths,
        np.full((count, 3), pick(rng, [0.97, 0.9, 0.8, 0.65, 0.06, own, own, own])),
    )


def whiskered(rng, photos, size):
    """Long whiskers or a stem, with their root to one side."""
    layer = pick(rng, [hairy, solid])(rng, photos, size * 5 // 4)
    before = layer[..., 3].copy()
    add_whiskers(rng, layer, before)
    added = np.argwhere(layer[..., 3] > before + 0.1)
    middle = added.mean(axis=0) if len(added) else np.zeros(2)
    top, left = (middle - size / 2).clip(0, size // 4).astype(int)
    return layer[top : top + size, left : left + size].copy()


def add_sprigs(rng, layer, extent):
    """Hair, leaves or twigs on a whole subject that is `extent` pixels across."""
    alpha, width = layer[..., 3], log_uniform(rng, 0.3, 5)
    count = int(log_uniform(rng, 40, 200) / width**0.7)
    starts, angles = _roots(rng, alpha, count, 10)
    lengths = extent * rng.uniform(0.04, 0.3) * rng.uniform(0.4, 1.2, count)
    paths = curves(
        rng, starts, angles + rng.normal(rng.normal(0, 0.6), 0.5, count), lengths, 0.6, steps=6
    )
    widths = np.tile(width * np.sin(np.linspace(0.6, 3, 6)), (count, 1))
    shades = _at(layer, starts)[:, :3] * rng.uniform(0.7, 1.3, (count, 1))
    draw_strands(layer, paths, widths, shades.clip(0, 1))


def solid(rng, photos, size):
    """Skin, cloth or a hard product."""
    colours, alpha = body(rng, photos, size, angular=rng.random() < 0.55)
    layer = layer_of(colours, alpha)
    if rng.random() < 0.3:
        add_whiskers(rng, layer, alpha)
    return layer


def off_the_edge(rng, photos, size):
    """Mostly subject with a few small gaps in it, or mostly backdrop with a few specks."""
    count, marks = rng.integers(1, 7), np.zeros((size, size, 4), np.float32)
    starts, angles = rng.uniform(0, size, (count, 2)), rng.uniform(0, 2 * np.pi, count)
    paths = curves(
        rng, starts, angles, log_uniform(rng, 3, 60) * rng.uniform(0.3, 1.5, count), 0.4, steps=7
    )
    widths = (
        log_uniform(rng, 0.4, 10)
        * rng.uniform(0.4, 1.5, (count, 1))
        * np.sin(np.linspace(0.3, 3, 7))
    )
    draw_strands(marks, paths, widths, np.zeros((count, 3)))
    corner = (outline(rng, size) - rng.uniform(0.25, 0.9) * size).clip(0, 1)
    gaps = np.maximum(marks[..., 3], corner)
    return layer_of(textures.surface(rng, photos, size), 1 - gaps if rng.random() < 0.75 else gaps)


def leafy(rng, photos, size):
    """Leaves, petals, spines, twigs or yarn, with gaps between them."""
    colours, alpha = body(rng, photos, size)
    colours, width = blur(colours, 5), log_uniform(rng, 2, 20)
    layer = layer_of(colours * rng.uniform(0.3, 1), alpha * (rng.random() < 0.75))
    count = int(log_uniform(rng, 120, 600) / width**0.9) + 2
    starts, angles = _roots(rng, alpha, count, 50)
    shades = _at(colours, starts) * np.exp(rng.normal(0, rng.uniform(0.1, 0.45), (count, 1)))
    if rng.random() < 0.4:
        shades[rng.random(count) < 0.35] = textures.plain(rng, 4)[0, 0]
    if rng.random() < 0.4:
        angles = angles[0] + rng.normal(0, 1) + rng.normal(0, 0.2, count)
    else:
        angles += rng.normal(0, rng.uniform(0.2, 1.5), count)
    starts += rng.normal(0, rng.uniform(0, 14), (count, 2))
    lengths = log_uniform(rng, 20, 110) * rng.uniform(0.5, 1.3, count)
    profile = np.sin(np.linspace(0.15, 3.1, 9)) ** pick(rng, [0.05, 0.6, 1.2])
    widths = width * rng.uniform(0.5, 1.2, (count, 1)) * profile
    paths = curves(rng, starts, angles, lengths, 0.5, steps=9)
    draw_strands(layer, paths, widths, (shades * rng.uniform(0.5, 1)).clip(0, 1))
    shading = fractal(rng, size, 24, 3) * rng.uniform(0.03, 0.25)
    draw_strands(
        layer, paths[::2] + rng.normal(0, width / 10, 2), widths[::2] / 2, shades[::2].clip(0, 1)
    )
    return layer_of(lit(layer[..., :3] / (layer[..., 3:] + 1e-6), shading), layer[..., 3])


def mesh(rng, photos, size):
    """Wire, netting or spokes beside a solid, often in a frame."""
    colours, alpha = body(rng, photos, size, angular=True)
    pitch, angle = log_uniform(rng, 4, 36), rng.uniform(0, np.pi)
    angles = (angle, angle + rng.uniform(0.6, 1.6))[: rng.integers(1, 3)]
    wires = netting(rng, size, pitch, min(log_uniform(rng, 0.6, 5), pitch / 2), angles)
    edge = depth(alpha > 0.5) + rng.uniform(25, 110)
    frame = (rng.uniform(0, 4) - abs(edge)).clip(0, 1)
    return layer_of(colours, np.maximum.reduce([alpha, frame, wires * edge.clip(0, 1)]))


def netting(rng, size, pitch, width, angles):
    """The cover of one set of parallel wires for each angle."""
    ys, xs = np.indices((size, size), np.float32)
    open_share = 1.0
    for angle in angles:
        across = xs * np.cos(angle) + ys * np.sin(angle) + 4 * noise(rng, size, size)
        away = abs(across % pitch - pitch / 2)
        open_share *= (
            1 - (np.minimum(away + 0.6, width / 2) - (away - 0.6).clip(-width / 2)).clip(0) / 1.2
        )
    return (1 - open_share).astype(np.float32)


def smoke(rng, photos, size):
    density = fractal(rng, size, log_uniform(rng, 30, 120), 5, rng.uniform(0.35, 0.6))
    if rng.random() < 0.5:
        density = 0.8 - 1.6 * abs(density)
    density = density * rng.uniform(0.1, 0.4) + outline(rng, size) / rng.uniform(50, 160) + 0.2
    return layer_of(textures.plain(rng, size), blur(density.clip(0, 1), 1))


def glass(rng, photos, size):
    """Glass or gauze: thin in the middle, thicker at the rim, with highlights and a solid part."""
    field = outline(rng, size, angular=rng.random() < 0.5) + rng.uniform(10, 45)
    folds = 1 + rng.uniform(0, 0.4) * noise(rng, size, log_uniform(rng, 15, 90))
    alpha = (log_uniform(rng, 0.06, 0.65) * folds).clip(0.02, 0.95)
    rim = np.exp(-field.clip(0) / log_uniform(rng, 1.5, 14)) * rng.uniform(0.1, 0.9)
    tint = textures.plain(rng, size)
    tint = mix(tint, np.float32(0.9), np.float32(pick(rng, [0, 0.6, 0.85])) + 0 * rim)
    layer = layer_of(tint, alpha + (1 - alpha) * rim)
    for _ in range(rng.integers(4)):
        streak = log_uniform(rng, 1, 7) - abs(field - rng.uniform(3, 60))
        shine = (streak + 3 * noise(rng, size, 50)) / log_uniform(rng, 1, 5)
        shade = np.float32([pick(rng, [1, 1, 0.95, 0.1])] * 3 + [1])
        layer = mix(layer, shade, shine.clip(0, rng.uniform(0.6, 1)))
    layer *= (field + 0.5).clip(0, 1)[..., None]
    stem = (field - rng.uniform(50, 90)).clip(0, 1)
    colours = tint if rng.random() < 0.6 else textures.surface(rng, photos, size)
    return mix(layer, layer_of(colours, np.ones_like(stem)), stem)


def stamp(rng, photos, size):
    """A piece of the edge of a real cut-out, sometimes with generated fur."""
    cutout = pick(rng, photos.stamps)
    crop = textures.cropper(rng, size, edge_point(rng, cutout.alpha), log_uniform(rng, 0.7, 1.6))
    colours = textures.recolour(rng, crop(cutout.colours, cv2.BORDER_REPLICATE))
    alpha = ((crop(cutout.alpha, cv2.BORDER_CONSTANT) - 0.5) * 1.3 + 0.5).clip(0, 1)
    return (
        hairy(rng, photos, size, (colours, alpha))
        if rng.random() < 0.2
        else layer_of(colours, alpha)
    )


def edge_point(rng, alpha):
    """The (x, y) of a random fractional pixel of uint8 `alpha`, so soft edges are drawn most."""
    ys, xs = np.nonzero(abs(alpha[::3, ::3].astype(np.int16) - 128) < 112)
    if len(ys) == 0:
        return np.array(alpha.shape[::-1]) / 2
    chosen = rng.integers(len(ys))
    return 3 * np.array([xs[chosen], ys[chosen]])
