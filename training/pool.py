"""A pool of generated examples on the training device, renewed as fast as they can be made."""

import os
import threading

import numpy as np
import torch
from torch.utils import data

_FIRST_EXAMPLES = 200
_CHUNK = 8
_BYTES_WITHOUT_GPU = 3e9


class _Examples(data.IterableDataset):
    def __init__(self, task, photos, seed):
        self.task, self.photos, self.seed = task, photos, seed

    def __iter__(self):
        if worker := data.get_worker_info():
            os.nice(10)
        rng = np.random.default_rng([*self.seed, worker.id if worker else 0])
        while True:
            for planes in map(torch.from_numpy, self.task.examples(rng, self.photos)):
                yield planes.half().permute(1, 2, 0).contiguous()


class Pool:
    """While it is entered, `workers` processes make examples, or a thread if there are none."""

    def __init__(self, task, photos, seed, device, workers):
        self.made, self._task = 0, task
        on_gpu = device.type == "cuda"
        options = {"num_workers": workers, "pin_memory": on_gpu, "in_order": False}
        # The task is a module and the photos are large, so neither can be sent to a new process.
        options["multiprocessing_context"] = "fork" if workers else None
        self._stream = iter(data.DataLoader(_Examples(task, photos, seed), _CHUNK, **options))
        first = next(self._stream)
        room = 0.6 * torch.cuda.mem_get_info()[0] if on_gpu else _BYTES_WITHOUT_GPU
        chunks = int(room / first.nbytes)
        self._slots = first.new_empty(chunks * _CHUNK, *first.shape[1:], device=device)
        self._add(first)
        self._renewing = threading.Thread(target=self._renew)
        self._open = True

    def __enter__(self):
        while self.made < _FIRST_EXAMPLES:
            self._add(next(self._stream))
        self._renewing.start()
        return self

    def __exit__(self, *_):
        self._open = False
        self._renewing.join()

    def batch(self, size):
        """Random crops, mirrored and, unless the task's scenes are `UPRIGHT`, turned."""
        if not self._renewing.is_alive():
            raise RuntimeError("Making examples failed, as the error above says.")
        slots, side, crop = self._slots, self._slots.shape[1], self._task.CROP

        def draw(choices):
            return torch.randint(choices, (size, 1, 1), device=slots.device)

        steps, turns = torch.arange(crop, device=slots.device), 1 if self._task.UPRIGHT else 2
        ys = draw(side - crop + 1) + abs(draw(turns) * (crop - 1) - steps[:, None])
        xs = draw(side - crop + 1) + abs(draw(2) * (crop - 1) - steps)
        places = torch.where(draw(turns) == 1, xs * side + ys, ys * side + xs)
        places += draw(min(self.made, len(slots))) * side**2
        crops = slots.flatten(0, 2).index_select(0, places.flatten())
        return crops.view(size, crop, crop, -1).permute(0, 3, 1, 2)

    def _add(self, chunk):
        self._slots[self.made % len(self._slots) :][:_CHUNK].copy_(chunk, non_blocking=True)
        self.made += _CHUNK

    def _renew(self):
        while self._open:
            self._add(next(self._stream))
