"""Train and export the networks: `python -m training --data DATA --work DIR [NETWORK...]`.

Run it again to resume. The fine judge learns from the edge network's mattes, so comes after it.
"""

import argparse
import math
from pathlib import Path

import cv2
import torch

import automatte
from automatte.models.networks import WEIGHTS
from automatte.numerics.threads import thread_count
from training import coarse_judge, edge, fine_judge, loop, photos, segmenter, subject_photos
from training.export import export

TASKS = {
    "edge": edge,
    "segmenter": segmenter,
    "fine_judge": fine_judge,
    "coarse_judge": coarse_judge,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", help=f"any of: {', '.join(TASKS)}")
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds everyday/")
    parser.add_argument("--work", type=Path, required=True, help="for photos and checkpoints")
    parser.add_argument("--steps", type=int, help="in place of each network's own number")
    parser.add_argument("--minutes", type=float, default=math.inf, help="the most for each network")
    parser.add_argument(
        "--from-shipped", action="store_true", help="start from the shipped weights"
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.networks) - set(TASKS):
        parser.error(f"no such network: {', '.join(unknown)}")
    # One core trains, or feeds the GPU. Each of the others makes examples.
    workers = thread_count() - 1
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    automatte.set_threads(1)
    sources = subject_photos.added_to(photos.load(options.data, options.work), options.work)
    for name in options.networks or TASKS:
        task, checkpoint = TASKS[name], options.work / f"{name}.pt"
        weights, steps = WEIGHTS / f"{name}.onnx", options.steps or task.STEPS
        start = weights if options.from_shipped else None
        loop.train(task, sources, checkpoint, steps, options.seed, workers, options.minutes, start)
        export(task, loop.trained(task, checkpoint), sources, weights)


if __name__ == "__main__":
    main()
