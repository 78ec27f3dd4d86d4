"""From trials to one matte and its uncertainty: fuse the default's, or take a search's best."""

from dataclasses import replace

import numpy as np

from automatte.judge.criteria import paper_scores
from automatte.numerics.resample import resize, shape_within
from automatte.numerics.threads import parallel_map
from automatte.stages.estimate import Estimate, Job
from automatte.stages.fusion import fuse
from automatte.stages.trials import Trial, best_first, mattes_of
from automatte.stages.upsample import MOST_PIXELS_SEARCHED


def judge(job: Job, estimate: Estimate) -> Estimate:
    if job.mode != "default":
        return _take_best(job, estimate)
    fused = fuse(job, estimate)

    def scored(trial: Trial) -> Trial:
        assert trial.alpha is not None
        picture = job.picture.resized(trial.alpha.shape)
        error = float(np.abs(trial.alpha - resize(fused.alpha, picture.shape)).mean(dtype=float))
        return replace(trial, scores=replace(paper_scores(picture, trial.alpha), auto=-error))

    return replace(fused, trials=best_first(parallel_map(scored, fused.trials), "auto"))


def _take_best(job: Job, estimate: Estimate) -> Estimate:
    trials = best_first(estimate.trials, job.criterion)
    winner, *rivals = mattes_of(trials)
    # A lone matte has only its own rounding to disagree with.
    distance = np.mean([abs(rival - winner) for rival in rivals or [winner.round()]], axis=0)
    uncertainty = resize(distance, shape_within(job.shape, MOST_PIXELS_SEARCHED))
    return Estimate(winner, estimate.labels, uncertainty=uncertainty, trials=trials)
