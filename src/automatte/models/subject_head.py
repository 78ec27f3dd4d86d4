"""Our small network over DINOv2's patches, which says where the whole subject is.

training/SUBJECT_CARD.md describes its weights. They were trained on exactly these inputs.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import gelu, normalize

from automatte.arrays import Floats
from automatte.models.dino import Patches
from automatte.models.pretrained import one_thread

WEIGHTS = Path(__file__).with_name("subject.safetensors")
KEPT, REMOVED, OUTSIDE_BOX = range(3)
"""The planes of the marks, each in 0..1 for every patch."""

_TOKEN, _HEADS, _CONTENT, _WIDTH, _SHARED = 384, 18, 8, 32, 8
_SHARPNESS, _REACH, _WALK_STEPS = 12.0, 0.1, (1, 3, 6)


class Graph(NamedTuple):
    """What the head needs of a picture whatever the marks, for its N patches."""

    shape: tuple[int, int]
    squares: Tensor
    """(N, N): the squared distances, where the picture's sides are 1."""
    directions: Tensor
    """(N, C): each token less the mean, at unit length."""
    likeness: Tensor
    """(N, N): the products of the directions."""
    alike: Tensor
    """(N, N): averages over like patches."""
    nearby: Tensor
    """(N, N): averages over like patches that are near."""
    layout: Tensor
    """(N, 14): what any vision transformer gives."""
    content: Tensor | None
    """(N, 402): the tokens and attention, if the head was trained on this model's."""


def graph_of(patches: Patches, familiar: bool) -> Graph:
    rows, columns, _ = patches.tokens.shape
    tokens = patches.tokens.flatten(0, 1)
    centred = tokens - tokens.mean(0)
    directions = normalize(centred, dim=1)
    likeness = directions @ directions.T
    y, x = torch.cartesian_prod(
        *((torch.arange(n) + 0.5) / n for n in (rows, columns))
    ).T.contiguous()
    squares = (y[:, None] - y).square_() + (x[:, None] - x).square_()
    # The floor keeps denormal numbers, which are slow, out of the averages.
    closeness = (_SHARPNESS * likeness - squares / (2 * _REACH**2)).clamp(min=-20)
    alike, nearby = (_SHARPNESS * likeness).softmax(1), closeness.softmax(1)

    top, bottom, side = y < 1 / rows, y > 1 - 1 / rows, abs(x - 0.5) > 0.5 - 1 / columns
    borders = torch.stack([top, bottom, side], 1).float()
    own = [2 * y - 1, 4 * abs(x - 0.5) - 1, 4 * (centred.norm(dim=1) - 0.7), 8 * likeness.mean(1)]
    own.append(2 * (likeness > 0.4).float().mean(1).sqrt())
    to_borders = torch.stack([likeness[border].amax(0) for border in (top, bottom, side)], 1)
    layout = torch.cat([torch.stack(own, 1), borders, to_borders, 6 * alike @ borders], 1)
    attention = (patches.attention.flatten(0, 1) + 0.02).log() / 1.5 + 0.5
    content = torch.cat([20 * centred, attention], 1) if familiar else None
    return Graph((rows, columns), squares, directions, likeness, alike, nearby, layout, content)


def _apply(matrix: Tensor, planes: Tensor) -> Tensor:
    """An (N, M) matrix times each of (B, M, C) planes, in one product."""
    batch, _, channels = planes.shape
    return (planes.mT.flatten(0, 1) @ matrix.T).reshape(batch, channels, -1).mT


def _mark_planes(graph: Graph, marks: Tensor) -> Tensor:
    """From (B, N, 3) to (B, N, 26): how near and how like each kind of mark a patch is."""
    spread, walks = marks, []
    for step in range(1, _WALK_STEPS[-1] + 1):
        spread = _apply(graph.nearby, spread)
        if step in _WALK_STEPS:
            walks.append((spread / (spread.amax(1, keepdim=True) + 1e-6)).sqrt())
    cues = torch.zeros(3 * len(marks), 4, marks.shape[1])
    for cue, mark in zip(cues, marks.mT.flatten(0, 1) > 0.5, strict=True):
        if mark.any():
            likeness, distance = graph.likeness[mark], graph.squares[mark].amin(0).sqrt()
            cue[0], cue[1], cue[2] = 1, likeness.amax(0), 2 * likeness.mean(0)
            cue[3] = torch.exp(-4 * distance)
    outside = marks[..., OUTSIDE_BOX:]
    size = (1 - outside).mean(1, keepdim=True).sqrt().expand_as(outside)
    planes = [
        marks,
        *walks,
        cues.reshape(len(marks), 12, -1).mT,
        size,
        _apply(graph.alike, outside),
    ]
    return 2 * torch.cat(planes, 2)


class _Round(nn.Module):
    """Each patch hears from its neighbours, from like patches, and from the subject so far."""

    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(_WIDTH)
        self.belief = nn.Linear(_WIDTH, 1)
        self.share = nn.Linear(_WIDTH, _SHARED)
        self.around = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=dilation, dilation=dilation)
        self.hear = nn.Linear(4 * _SHARED + 3, _WIDTH)
        self.answer = nn.Linear(_WIDTH, _WIDTH)

    def forward(self, graph: Graph, state: Tensor) -> tuple[Tensor, Tensor]:
        level = self.norm(state)
        logits, shared = self.belief(level), self.share(level)
        sides = normalize(torch.cat([logits, -logits], 2).sigmoid(), 1, 1).mT
        typical = normalize(_apply(graph.directions.T, sides.mT), dim=1)
        heard = [
            _apply(graph.alike, shared),
            _apply(graph.nearby, shared),
            (sides @ shared).flatten(1)[:, None].expand(-1, state.shape[1], -1),
            3 * _apply(graph.directions, typical),
            4 * logits.sigmoid().mean(1, keepdim=True).expand_as(logits),
        ]
        around = self.around(level.mT.unflatten(2, graph.shape)).flatten(2).mT
        return state + self.answer(gelu(around + self.hear(torch.cat(heard, 2)))), logits


class Head(nn.Module):
    signature: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("signature", torch.zeros(32))
        self.tokens = nn.Linear(_TOKEN, _CONTENT, bias=False)
        self.content = nn.Linear(_CONTENT + _HEADS, _WIDTH)
        self.layout = nn.Linear(14, _WIDTH)
        self.marks = nn.Linear(26, _WIDTH)
        self.rounds = nn.ModuleList(_Round(dilation) for dilation in (1, 2, 3, 1))
        self.belief = nn.Linear(_WIDTH, 1)

    def forward(self, graph: Graph, marks: Tensor) -> Tensor:
        """From B sets of marks, (B, 3, h, w), to the logits after each round, (R, B, h, w)."""
        planes = _mark_planes(graph, marks.flatten(2).mT)
        state = self.layout(graph.layout) + self.marks(planes)
        if graph.content is not None:
            tokens, attention = torch.split(graph.content, [_TOKEN, _HEADS], 1)
            state = state + self.content(torch.cat([self.tokens(tokens), attention], 1))
        beliefs = []
        for each in self.rounds:
            state, logits = each(graph, state)
            beliefs.append(logits)
        return torch.stack([*beliefs, self.belief(state)]).reshape(-1, len(marks), *graph.shape)


@cache
def _head() -> Head:
    with torch.device("meta"):
        head = Head()
    head.load_state_dict(load_file(WEIGHTS), assign=True)
    return head.float().requires_grad_(False)


@one_thread()
def prepare(patches: Patches) -> Graph:
    return graph_of(patches, torch.allclose(patches.signature, _head().signature, rtol=0.02))


@one_thread()
def believe(graph: Graph, marks: Floats) -> Floats:
    """The log odds that each patch is subject, given the (3, h, w) marks."""
    logits: Floats = _head()(graph, torch.from_numpy(marks)[None])[-1, 0].numpy()
    return logits
