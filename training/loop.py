"""Training a network, on a GPU if there is one."""

import copy
import math
import time

import torch

from training import export, shipped
from training.pool import Pool

_RATE = 2e-3
_RATE_FROM_WEIGHTS = 6e-4
_GPU_BATCHES = 10
_WARM_UP = 200
_DECAYING_SHARE = 0.8
_STEPS_BETWEEN_SAVES = 500


def train(task, photos, checkpoint, steps, seed, workers, minutes=math.inf, weights=None):
    """Train `task`'s network up to `steps`, going on from `checkpoint` if it exists.

    If `minutes` run out first, the rate decays by the clock and training ends with them. Given
    exported `weights`, it starts from them and learns more slowly.
    """
    started = time.perf_counter()
    torch.manual_seed(seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network, first, rate = task.Network(), 0, _RATE_FROM_WEIGHTS if weights else _RATE
    if weights and not checkpoint.exists():
        shipped.load_into(network, weights, next(export.batches(task, photos, 3 * task.BATCH)))
    network.to(device)
    average = copy.deepcopy(network).requires_grad_(False)
    optimisers = _optimisers(network)
    parts = [network, average, *optimisers]
    if checkpoint.exists():
        saved = torch.load(checkpoint, device)
        first = saved["step"]
        for part, state in zip(parts, saved["states"], strict=True):
            part.load_state_dict(state)
    if first >= steps:
        return
    on_gpu = device.type == "cuda"
    size = task.BATCH * (_GPU_BATCHES if on_gpu else 1)
    halved = on_gpu or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    torch.backends.cudnn.benchmark = True
    loss_of = torch.compile(task.loss, dynamic=False, disable=not on_gpu)
    means, values, losses = _floats(average), _floats(network), []
    with Pool(task, photos, (seed, first), device, workers) as pool:
        for step in range(first + 1, steps + 1):
            batch = pool.batch(size).float()
            with torch.autocast(device.type, torch.bfloat16, enabled=halved):
                loss = loss_of(network, batch[:, : task.PLANES], batch[:, task.PLANES :])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            spent = (time.perf_counter() - started) / 60
            left = max(0, 1 - max((step - 1) / steps, spent / minutes))
            for optimiser in optimisers:
                share = min(1, left / _DECAYING_SHARE, (step - first) / _WARM_UP)
                optimiser.param_groups[0]["lr"] = rate * share
                optimiser.step()
                optimiser.zero_grad()
            torch._foreach_lerp_(means, values, max(10 / (step + 9), 0.005))
            losses.append(loss.detach())
            if step % _STEPS_BETWEEN_SAVES == 0 or step == steps or not left:
                mean = torch.stack(losses).mean()
                print(
                    f"step {step}: loss {mean:.5f}, {pool.made} made, {spent:.1f} min", flush=True
                )
                if not mean.isfinite():
                    raise FloatingPointError("Training diverged. The last checkpoint is whole.")
                _save(step, parts, checkpoint)
                losses.clear()
            if not left:
                break


def trained(task, checkpoint):
    """The network with the running average of its weights."""
    network = task.Network()
    network.load_state_dict(torch.load(checkpoint, "cpu")["states"][1])
    return network.eval()


def _floats(network):
    return [each for each in network.state_dict().values() if each.is_floating_point()]


def _save(step, parts, checkpoint):
    states = [part.state_dict() for part in parts]
    torch.save({"step": step, "states": states}, checkpoint.with_suffix(".part"))
    checkpoint.with_suffix(".part").replace(checkpoint)


def _optimisers(network):
    """Muon (Jordan et al. 2024) for the inner layers, and AdamW for the rest."""
    inner, rest = [], []
    for name, weights in network.named_parameters():
        (inner if weights.ndim == 2 and "head" not in name else rest).append(weights)
    return [
        torch.optim.Muon(inner, weight_decay=0.08, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=0),
    ]
