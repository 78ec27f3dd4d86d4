"""Train the head that finds the subject in DINOv2's patches. See SUBJECT_CARD.md."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import save_file
from torch.nn.functional import binary_cross_entropy_with_logits, dropout

from automatte.models import dino, semantic, subject_head
from automatte.scene import Picture
from training import photos, subject_photos, subject_scenes

KINDS = ("none", "click", "box", "strokes", "click", "none", "box", "clicks")
SCENES_PER_STEP = 3
RATE = 6e-3
UNFAMILIAR = 0.1
"""The share of scenes whose tokens and attention are hidden, as another DINOv2 model's are."""


def example(sources, seed, folder):
    """A scene's patches, each object's cover of them, and which objects are the main ones."""
    path = folder / f"{seed}.pt"
    if not path.exists():
        image, alphas, main = subject_scenes.make(np.random.default_rng(seed), sources)
        rows, columns = (side // subject_scenes.PATCH for side in image.shape[:2])
        tokens, *rest = dino.describe(Picture(image), semantic.DINO, rows * columns)
        covers = [
            cv2.resize(each, (columns, rows), interpolation=cv2.INTER_AREA) for each in alphas
        ]
        covers = torch.tensor(np.reshape(covers, (-1, rows, columns)), dtype=torch.float32)
        torch.save(((tokens.half(), *rest), covers, main), path)
    return torch.load(path)


def loss_on(rng, head, patches, covers, main):
    # Mirroring and trimming the grid are free, where new scenes cost a pass of DINOv2.
    top, bottom, left, right = rng.integers(0, 4, 4) * (rng.random() < 0.5)
    rows = torch.arange(top, covers.shape[1] - bottom)[:, None]
    columns = torch.arange(left, covers.shape[2] - right)
    columns = columns.flip(0) if rng.random() < 0.5 else columns
    tokens, attention = (plane[rows, columns].float() for plane in patches[:2])
    familiar = rng.random() > UNFAMILIAR
    graph = subject_head.graph_of(dino.Patches(tokens, attention, patches[2]), familiar)
    if familiar:
        # Whole channels go, so that no one kind of thing is taken for the subject by rote.
        channels = dropout(torch.ones(graph.content.shape[1]), 0.25)
        graph = graph._replace(content=graph.content * channels)
    kinds = [kind for kind in pick_kinds(rng) if familiar or kind != "none"]
    covers = covers[:, rows, columns].numpy()
    more = subject_scenes.stretch_of_backdrop(rng, covers, graph.likeness.numpy())
    pairs = [
        subject_scenes.marked(rng, np.concatenate([covers, [more]]), [*main, False], kind)
        if kind != "none" and rng.random() < (0.4 if kind in ("strokes", "clicks") else 0.12)
        else subject_scenes.marked(rng, covers, main, kind)
        for kind in kinds
    ]
    marks, targets = (
        torch.tensor(np.array(each), dtype=torch.float32) for each in zip(*pairs, strict=True)
    )
    logits = head(graph, marks)
    targets = targets.clamp(0, 1).expand_as(logits)
    entropy = binary_cross_entropy_with_logits(logits, targets, reduction="none").mean((1, 2, 3))
    # Relative to the subject's area, so that small subjects count as much as large ones.
    missed = (logits.sigmoid() - targets).square().sum((2, 3)) / (targets.sum((2, 3)) + 20)
    losses = entropy + 0.7 * missed.mean(1)
    return losses[-1] + 0.3 * losses[:-1].mean()


def pick_kinds(rng):
    return KINDS[:4] if rng.random() < 0.6 else KINDS[4:]


def train(examples, steps):
    rng = np.random.default_rng(torch.manual_seed(steps).initial_seed())
    head = subject_head.Head()
    head.signature[:] = examples[0][0][2]
    rest = [value for name, value in head.named_parameters() if name != "tokens.weight"]
    groups = [{"params": rest}, {"params": [head.tokens.weight], "weight_decay": 1.0}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [RATE, RATE / 4], steps, pct_start=0.1
    )
    losses = []
    for step in range(1, steps + 1):
        for index in rng.integers(len(examples), size=SCENES_PER_STEP):
            loss = loss_on(rng, head, *examples[index])
            loss.backward()
            losses.append(loss.item())
        torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if step % 100 == 0:
            print(f"{step}: {np.mean(losses[-100 * SCENES_PER_STEP :]):.4f}", flush=True)
    return head


def save(head, path):
    save_file({name: value.half() for name, value in head.state_dict().items()}, path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the benchmark data folder")
    parser.add_argument("--work", type=Path, required=True, help="a folder for downloads")
    parser.add_argument("--scenes", type=int, default=1500)
    parser.add_argument("--steps", type=int, default=2500)
    options = parser.parse_args()
    torch.set_num_threads(1)
    sources = subject_photos.load(photos.load(options.data, options.work), options.work)
    folder = options.work / "subject-scenes"
    folder.mkdir(exist_ok=True)
    examples = [example(sources, seed, folder) for seed in range(options.scenes)]
    save(train(examples, options.steps), subject_head.WEIGHTS)


if __name__ == "__main__":
    main()
