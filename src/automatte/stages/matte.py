"""Try candidates on the unknown pixels: the default's, or those of a search."""

from dataclasses import replace

from automatte.methods.colour_mixture import ColourMixture, Prior
from automatte.methods.edge_network import EdgeNetwork, within_trimap
from automatte.methods.veil import Veil
from automatte.scene import Scene
from automatte.stages.estimate import Estimate, Job
from automatte.stages.search import search
from automatte.stages.trials import Trial, mattes_of, timed

SOLVE = ColourMixture()


def matte(job: Job, estimate: Estimate) -> Estimate:
    """The default's trials join those of the segment stage. A search has only its own."""
    scene = Scene(job.scene.picture, estimate.labels)
    if job.candidates is None:
        job.progress("Matting the edge", 0.4)
        return replace(estimate, trials=[*default_trials(scene, estimate), *estimate.trials])
    total = len(job.candidates)

    def report(done: int) -> None:
        stage = f"Searching: {done} of {total} tried" if total > 1 else "Matting"
        job.progress(stage, 0.9 * done / total)

    report(0)
    # A search cannot keep all its mattes, so it scores each one as it is made.
    scorer = job.judge(estimate) if job.mode == "search" else None
    return replace(estimate, trials=search(scene, job.candidates, scorer, report))


def default_trials(scene: Scene, rough: Estimate) -> list[Trial]:
    """A solve that is drawn towards the network's matte, and more where pixels are soft."""
    assert rough.weight is not None
    prior = Prior(rough.alpha, rough.weight)
    solved = timed(SOLVE, "edge", SOLVE.improve, scene, rough.alpha, prior)
    if rough.soft is None:
        return [solved]
    mended = timed(EdgeNetwork(), "edge", within_trimap, scene, *mattes_of([solved]))
    return [mended, solved, timed(Veil(), "edge", Veil().solve, scene)]
