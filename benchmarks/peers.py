"""The tools that automatte is measured against, with their defaults."""

import contextlib
import io

import cv2
import numpy as np
import pymatting
from scipy import ndimage


def _pymatting(estimate):
    def run(image, hint):
        # Its preconditioner prints a warning on most real photos.
        with contextlib.redirect_stdout(io.StringIO()):
            return estimate(image.astype(float), hint / 255)

    return run


closed_form = _pymatting(pymatting.estimate_alpha_cf)
knn = _pymatting(pymatting.estimate_alpha_knn)
shared_sampling = _pymatting(pymatting.estimate_alpha_sm)


def eroded_trimap(subject):
    """rembg's trimap: the mask and its complement, each eroded by a 10x10 square."""
    square = np.ones((10, 10), bool)
    keep = ndimage.binary_erosion(subject, square)
    remove = ndimage.binary_erosion(~subject, square, border_value=1)
    return np.select([keep, remove], [255, 0], 128).astype(np.uint8)


def rembg_step(image, mask):
    return closed_form(image, eroded_trimap(mask > 127))


def grabcut_then_pymatting(image, strokes):
    """Strokes are sure labels, and other pixels start as the class of the nearest stroke."""
    rows, columns = ndimage.distance_transform_edt(
        strokes == 128, return_distances=False, return_indices=True
    )
    labels = np.select(
        [strokes == 255, strokes == 0, strokes[rows, columns] == 255],
        [cv2.GC_FGD, cv2.GC_BGD, cv2.GC_PR_FGD],
        cv2.GC_PR_BGD,
    ).astype(np.uint8)
    cv2.setRNGSeed(0)
    pixels = np.rint(image * 255).astype(np.uint8)
    cv2.grabCut(pixels, labels, None, None, None, 5, cv2.GC_INIT_WITH_MASK)
    trimap = eroded_trimap(np.isin(labels, [cv2.GC_FGD, cv2.GC_PR_FGD]))
    return closed_form(image, np.where(strokes == 128, trimap, strokes))


def foreground(image, alpha):
    return pymatting.estimate_foreground_ml(image.astype(float), alpha.astype(float))


_FROM_TRIMAP = {"closed form": closed_form, "KNN": knn, "shared sampling": shared_sampling}
BY_HINT = {
    "strokes": {"GrabCut then PyMatting": grabcut_then_pymatting},
    "strokes-quick": {"GrabCut then PyMatting": grabcut_then_pymatting},
    "strokes-sparse": {"GrabCut then PyMatting": grabcut_then_pymatting},
    "strokes-detailed": {"GrabCut then PyMatting": grabcut_then_pymatting, "KNN": knn},
    "trimap-narrow": _FROM_TRIMAP,
    "trimap-wide": _FROM_TRIMAP,
    "mask": {"rembg's step": rembg_step},
}
