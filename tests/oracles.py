"""Slow, plain versions of the maths, written apart from the product's kernels."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from scipy.sparse.linalg import splu


def matting_laplacian(image, epsilon):
    """Levin, Lischinski and Weiss, equation 12, in double precision."""
    height, width, _ = image.shape
    pixels = np.arange(height * width, dtype=np.int32).reshape(height, width)
    windows = sliding_window_view(pixels, (3, 3)).reshape(-1, 9)
    colours = image.reshape(-1, 3).astype(float)[windows]
    colours -= colours.mean(axis=1, keepdims=True)
    covariance = (colours.mT @ colours + epsilon * np.eye(3)) / 9
    entries = np.eye(9) - (1 + colours @ np.linalg.inv(covariance) @ colours.mT) / 9
    rows, columns = np.repeat(windows, 9, axis=1), np.tile(windows, 9)
    return sparse.csr_array((entries.ravel(), (rows.ravel(), columns.ravel())))


def exact_matte(image, labels, epsilon, weight=0.0, target=0.0):
    """Minimise a'La + sum(weight * (a - target)^2) by a direct solve, with marked pixels held."""
    weight = np.broadcast_to(weight, labels.shape).ravel().astype(float)
    matrix = matting_laplacian(image, epsilon) + sparse.diags_array(weight)
    free, alpha = labels.ravel() == 128, (labels.ravel() == 255).astype(float)
    pull = weight * np.ravel(target) - matrix @ alpha
    factors = splu(
        sparse.csc_array(matrix[free][:, free]),
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        options={"SymmetricMode": True},
    )
    alpha[free] = factors.solve(pull[free])
    return alpha.reshape(labels.shape).clip(0, 1)
