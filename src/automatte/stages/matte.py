"""Try candidates on the unknown pixels: the default's few, or those of a search."""

from dataclasses import replace

from automatte.methods.colour_mixture import ColourMixture, Prior
from automatte.numerics.threads import parallel_map
from automatte.scene import Scene
from automatte.stages.estimate import Estimate, Job
from automatte.stages.search import Scorer, search
from automatte.stages.trials import Trial, timed

SAMPLED = ColourMixture(rounds=1, strength=3e-5, samples=48)
RESAMPLED = ColourMixture(rounds=2, strength=1e-5, samples=64)
SMOOTH = ColourMixture(strength=1e-7, samples=16)


def matte(job: Job, estimate: Estimate, scorer: Scorer | None = None) -> Estimate:
    """Put this stage's trials ahead of any earlier ones."""
    scene = Scene(job.scene.picture, estimate.labels)
    if job.candidates is None:
        job.progress("Matting the edge", 0.4)
        trials = _default_trials(scene, estimate)
    else:
        total = len(job.candidates)

        def report(done: int) -> None:
            stage = f"Searching: {done} of {total} tried" if total > 1 else "Matting"
            job.progress(stage, 0.9 * done / total)

        report(0)
        trials = search(scene, job.candidates, scorer, report)
    return replace(estimate, trials=[*trials, *estimate.trials])


def _default_trials(scene: Scene, rough: Estimate) -> list[Trial]:
    prior = None if rough.weight is None else Prior(rough.alpha, rough.weight)

    def in_turn(methods: list[ColourMixture]) -> list[Trial]:
        trials: list[Trial] = []
        for method in methods:
            last = trials[-1].alpha if trials else None
            trials.append(timed(method, "edge", method.improve, scene, last, prior))
        return trials

    twice, once = parallel_map(in_turn, [[SAMPLED, RESAMPLED], [SMOOTH]])
    return twice + once
