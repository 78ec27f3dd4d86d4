"""From trials to one matte: fuse the default's by their predicted errors, or take the best."""

from dataclasses import replace
from functools import partial, reduce

import numpy as np

from automatte.arrays import Flags, Floats
from automatte.judge.criteria import paper_scores
from automatte.judge.learned import MOST_PIXELS, Judge, score_of
from automatte.models.edge_tiles import edge_of
from automatte.numerics.resample import blur
from automatte.numerics.threads import parallel_map
from automatte.stages.estimate import Estimate, Job
from automatte.stages.trials import Trial, best_first, mattes_of

_BLUR = 3.0
_LEAST_ERROR = 0.01
# Fused alpha this near 0 or 1 is what a candidate with next to no weight has left there.
_NEGLIGIBLE = 0.004


def judge(job: Job, estimate: Estimate) -> Estimate:
    if job.mode == "default":
        job.progress("Judging", 0.7)
        return _fuse(job, estimate)
    trials = best_first(estimate.trials, job.criterion)
    winner = mattes_of(trials)[0]
    errors = job.judge(estimate).errors(winner) if job.mode == "search" else None
    return Estimate(winner, estimate.labels, uncertainty=errors, trials=trials)


def _fuse(job: Job, estimate: Estimate) -> Estimate:
    # Each candidate is also judged where only another has an edge, or its losses would go unseen.
    candidates = mattes_of(trial for trial in estimate.trials if trial.stage == "edge")
    edges = reduce(np.logical_or, map(edge_of, candidates))
    # A large matte has tiles enough for every thread, and judging two at once would fill memory.
    each = map if edges.size > MOST_PIXELS else parallel_map
    trials = []
    alpha, uncertainty, total = (np.zeros(job.shape, np.float32) for _ in range(3))
    for trial, errors, weight in each(partial(_judged, job, estimate, edges), estimate.trials):
        trials.append(trial)
        if weight is not None:
            total += weight
            uncertainty += np.multiply(errors, weight, out=errors)
            alpha += np.multiply(mattes_of([trial])[0], weight, out=weight)
        del errors, weight
    alpha /= total
    uncertainty /= total
    np.copyto(alpha, alpha.round(), where=abs(alpha - 0.5) > 0.5 - _NEGLIGIBLE)
    trials = best_first(trials, "auto")
    return Estimate(alpha, estimate.labels, uncertainty=uncertainty, trials=trials)


def _judged(
    job: Job, estimate: Estimate, edges: Flags, trial: Trial
) -> tuple[Trial, Floats, Floats | None]:
    """The trial with its scores, its errors, and its weight if it is one to fuse."""
    (candidate,), weight = mattes_of([trial]), None
    if trial.stage == "extent":
        judge = Judge(job.picture.resized(candidate.shape), bounds=estimate.bounds)
        errors = judge.errors(candidate)
    else:
        judge = job.judge(estimate)
        errors = judge.fine_errors(candidate, edges, 0)
        # The candidates share their gross errors, which would only blunt the choice.
        weight = _weight(errors)
        judge.add_gross_errors(errors, candidate)
    scores = replace(paper_scores(judge.picture, candidate), auto=score_of(errors))
    return replace(trial, scores=scores), errors, weight


def _weight(errors: Floats) -> Floats:
    """One over the variance nearby. Steeper weights win on generated scenes, and lose on photos."""
    weight = blur(errors, _BLUR)
    weight += np.float32(_LEAST_ERROR)
    return np.reciprocal(np.square(weight, out=weight), out=weight)
