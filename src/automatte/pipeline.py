"""From a picture and hints to a matte. A `Result` runs the last stage, foreground, on demand."""

from dataclasses import replace

from automatte.arrays import Floats
from automatte.hints import Hints
from automatte.judge.learned import MOST_PIXELS, Judge
from automatte.numerics.resample import shape_within
from automatte.scene import Picture
from automatte.stages.estimate import Estimate, Job
from automatte.stages.judge import judge
from automatte.stages.matte import matte
from automatte.stages.segment import bounds_from, segment
from automatte.stages.trials import mattes_of
from automatte.stages.upsample import upsample


def run(job: Job) -> Estimate:
    """The matte at the size of the hints, with every trial behind it, best first."""
    estimate = segment(job)
    estimate = matte(job, estimate)
    estimate = judge(job, estimate)
    return upsample(job, estimate)


def preview(job: Job) -> Floats:
    """The network's candidate, not judged, at the working size."""
    job = replace(job, hints=job.hints.resized(job.shape))
    estimate = segment(job)
    if estimate.soft is not None:
        estimate = matte(job, estimate)
    return mattes_of(estimate.trials)[0]


def judge_of(picture: Picture, hints: Hints | None) -> Judge:
    """The judge of finished mattes of a photo."""
    shape = shape_within(picture.shape, MOST_PIXELS)
    if hints is None:
        return Judge(picture.resized(shape))
    job = Job(picture, hints, shape)
    return Judge(job.scene.picture, job.scene.labels, bounds_from(job))
