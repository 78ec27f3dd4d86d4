"""Training on a pool of generated examples that is renewed as it is used."""

import copy
import time

import numpy as np
import torch

_FIRST_POOL = 200
_RATE = 2e-3
_WARM_UP = 200
_DECAYING_SHARE = 0.8
_STEPS_BETWEEN_SAVES = 500


def train(task, photos, checkpoint, steps, seed):
    """Train `task`'s network up to `steps`, going on from `checkpoint` if it exists."""
    torch.manual_seed(seed)
    network = task.Network()
    average = copy.deepcopy(network).requires_grad_(False)
    optimisers = _optimisers(network)
    parts, first = [network, average, *optimisers], 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        first = saved["step"]
        for part, state in zip(parts, saved["states"], strict=True):
            part.load_state_dict(state)
    if first >= steps:
        return
    batches = _batches(task, photos, np.random.default_rng([seed, first]))
    losses, started = [], time.perf_counter()
    for step in range(first + 1, steps + 1):
        batch = next(batches)
        with torch.autocast("cpu", torch.bfloat16):
            loss = task.loss(network, batch[:, : task.PLANES], batch[:, task.PLANES :].float())
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True)
        share = min(1, step / _WARM_UP, (steps + 1 - step) / (_DECAYING_SHARE * steps))
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _RATE * share
            optimiser.step()
            optimiser.zero_grad()
        values = network.state_dict()
        for name, mean in average.state_dict().items():
            if mean.is_floating_point():
                mean.lerp_(values[name], max(10 / (step + 9), 0.005))
        losses.append(loss.item())
        if step % _STEPS_BETWEEN_SAVES == 0 or step == steps:
            states = [part.state_dict() for part in parts]
            torch.save({"step": step, "states": states}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            minutes = (time.perf_counter() - started) / 60
            print(f"step {step}: loss {np.mean(losses):.5f}, {minutes:.1f} min", flush=True)
            losses.clear()


def trained(task, checkpoint):
    """The network with the running average of its weights."""
    network = task.Network()
    network.load_state_dict(torch.load(checkpoint)["states"][1])
    return network.eval()


def _optimisers(network):
    """Muon (Jordan et al. 2024) for the inner layers, and AdamW for the rest."""
    inner, rest = [], []
    for name, weights in network.named_parameters():
        (inner if weights.ndim == 2 and "head" not in name else rest).append(weights)
    return [
        torch.optim.Muon(inner, weight_decay=0.08, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=0),
    ]


def _batches(task, photos, rng):
    """Random crops and flips, channels last. Each example is drawn `task.REUSE` times or so."""
    pool, made, drawn = {}, 0, 0
    while True:
        while made < _FIRST_POOL + drawn / task.REUSE:
            for planes in map(torch.from_numpy, task.examples(rng, photos)):
                pool[made % task.POOL] = planes.half().permute(1, 2, 0).contiguous().numpy()
                made += 1
        crops = []
        for index in rng.integers(len(pool), size=task.BATCH):
            top, left = rng.integers(len(pool[index]) - task.CROP + 1, size=2)
            crop = pool[index][top : top + task.CROP, left : left + task.CROP]
            crops.append(task.turn(rng, crop))
        drawn += task.BATCH
        yield torch.from_numpy(np.ascontiguousarray(np.stack(crops))).permute(0, 3, 1, 2)
