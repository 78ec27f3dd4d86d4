"""From a picture and hints to a matte. A `Result` runs the last stage, foreground, on demand."""

from dataclasses import replace

from automatte.judge.auto import Judge
from automatte.stages.estimate import Estimate, Job
from automatte.stages.fusion import fuse
from automatte.stages.judge import judge
from automatte.stages.matte import matte
from automatte.stages.segment import encode, segment
from automatte.stages.upsample import upsample


def run(job: Job) -> Estimate:
    """The matte at the size of the hints, with every trial behind it, best first."""
    if job.models:
        encode(job.picture, job.models, job.progress)
    # A search cannot keep all its mattes, so it scores each one as it is made.
    scorer = default_judge(job) if job.mode == "search" and job.criterion == "auto" else None
    estimate = segment(job)
    estimate = matte(job, estimate, scorer)
    estimate = judge(job, estimate)
    return upsample(job, estimate)


def preview(job: Job) -> Estimate:
    """The default's matte, left at the working size and with its trials not scored."""
    job = replace(
        job, hints=job.hints.resized(job.shape), candidates=None, progress=lambda *_: None
    )
    return upsample(job, fuse(job, matte(job, segment(job))))


def default_judge(job: Job) -> Judge:
    """The judge of mattes at the working size, which measures them against the default's."""
    reference = preview(job)
    assert reference.uncertainty is not None
    return Judge(job.scene.picture, reference.alpha, reference.uncertainty)
