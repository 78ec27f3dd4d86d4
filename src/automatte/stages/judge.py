"""From trials to one matte: fuse the default's by their predicted errors, or take the best."""

from dataclasses import replace

import numpy as np

from automatte.arrays import Floats
from automatte.judge.criteria import paper_scores
from automatte.judge.learned import Judge, score_of
from automatte.numerics.resample import blur
from automatte.stages.estimate import Estimate, Job
from automatte.stages.trials import best_first, mattes_of

_BLUR = 3.0
_LEAST_ERROR = 0.01
# Fused alpha this near 0 or 1 is what a candidate with next to no weight has left there.
_NEGLIGIBLE = 0.004
# The edge network has already looked further out.
_REACH = 8


def judge(job: Job, estimate: Estimate) -> Estimate:
    if job.mode == "default":
        job.progress("Judging", 0.7)
        return _fuse(job, estimate)
    trials = best_first(estimate.trials, job.criterion)
    winner = mattes_of(trials)[0]
    errors = job.judge(estimate).errors(winner) if job.mode == "search" else None
    return Estimate(winner, estimate.labels, uncertainty=errors, trials=trials)


def _fuse(job: Job, estimate: Estimate) -> Estimate:
    trials = []
    alpha, uncertainty, total = (np.zeros(job.shape, np.float32) for _ in range(3))
    for trial, candidate in zip(estimate.trials, mattes_of(estimate.trials), strict=True):
        if trial.stage == "extent":
            judge = Judge(job.picture.resized(candidate.shape), bounds=estimate.bounds)
            errors = judge.errors(candidate)
        else:
            judge = job.judge(estimate)
            errors = judge.fine_errors(candidate, _REACH)
            # The candidates share their gross errors, which would only blunt the choice.
            weight = _weight(errors)
            total += weight
            uncertainty += judge.add_gross_errors(errors, candidate) * weight
            alpha += np.multiply(candidate, weight, out=weight)
        scores = replace(paper_scores(judge.picture, candidate), auto=score_of(errors))
        trials.append(replace(trial, scores=scores))
    alpha /= total
    uncertainty /= total
    np.copyto(alpha, alpha.round(), where=abs(alpha - 0.5) > 0.5 - _NEGLIGIBLE)
    return Estimate(
        alpha, estimate.labels, uncertainty=uncertainty, trials=best_first(trials, "auto")
    )


def _weight(errors: Floats) -> Floats:
    """One over the variance nearby. Steeper weights win on generated scenes, and lose on photos."""
    weight = blur(errors, _BLUR)
    weight += np.float32(_LEAST_ERROR)
    return np.reciprocal(np.square(weight, out=weight), out=weight)
