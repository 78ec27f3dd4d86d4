"""Time the papers' methods against their peers."""

from dataclasses import replace

import numpy as np
from PIL import Image
from sklearn.svm import SVC

import automatte
from automatte.judge.criteria import paper_scores
from automatte.methods._affinity import KERNEL_VARIANCE, affinity
from automatte.methods._neighbourhood import neighbourhood_vectors
from automatte.numerics.resample import resize
from automatte.scene import Scene
from benchmarks import peers
from benchmarks.tables import timed

PAPER_SIDES = (341, 455)


def at_paper_size(case):
    """The case at the size that the SVM paper times."""
    shape = PAPER_SIDES if case.hint.shape[0] < case.hint.shape[1] else PAPER_SIDES[::-1]
    hint = np.array(Image.fromarray(case.hint).resize(shape[::-1], Image.Resampling.NEAREST))
    image, truth = (resize(plane, shape).clip(0, 1) for plane in (case.image, case.truth))
    return replace(case, image=image, hint=hint, truth=truth)


def paper_grid(case):
    """The time of all 529 SvmBp mattes, with their scores, in PyMatting solves."""
    settings = automatte.SvmBp.grid("paper")
    ours, _ = timed(automatte.cut, case.image, strokes=case.hint, method=settings)
    peer, _ = timed(peers.closed_form, case.image, case.hint)
    return {"Paper grid of SvmBp, in PyMatting solves (at most 8)": ours / peer}


def svm_stage(case):
    """Training and classifying the unmarked pixels, against scikit-learn's SVC."""
    labels = case.hint.reshape(-1)
    marked = labels != 128

    def peer_classes():
        vectors = 255 * neighbourhood_vectors(case.image, np.arange(len(labels)), 5)
        machine = SVC(gamma=1 / (2 * KERNEL_VARIANCE), class_weight="balanced")
        return machine.fit(vectors[marked], labels[marked] == 255).predict(vectors[~marked])

    ours, affinities = timed(affinity, Scene.of(case.image, case.hint), 5)
    peer, expected = timed(peer_classes)
    same = (affinities.reshape(-1)[~marked] >= 0.5) == expected
    return {
        "SVM stage, times faster than SVC (at least 10)": peer / ours,
        "SVM stage, percentage of pixels in the same class (at least 99)": 100 * same.mean(),
    }


def scoring_share(case):
    """CC and MI of one matte, against the making of that matte."""
    scene = Scene.of(case.image, case.hint)
    matting, alpha = timed(automatte.SvmBp().solve, scene)
    scoring = np.median([timed(paper_scores, scene.picture, alpha)[0] for _ in range(5)])
    return {"CC and MI, percentage of one SvmBp matte (under 5)": 100 * scoring / matting}


def measure(photos):
    """Each figure's value for each photo. Kernels, the peer's too, are compiled beforehand."""
    photos = [at_paper_size(case) for case in photos]
    scoring_share(photos[0])
    trimap = np.where(photos[0].truth % 1 == 0, 255 * photos[0].truth, 128)
    peers.closed_form(photos[0].image, trimap)
    rows = [paper_grid(case) | svm_stage(case) | scoring_share(case) for case in photos]
    return {name: [row[name] for row in rows] for name in rows[0]}
