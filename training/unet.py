"""The one architecture that all our networks have."""

from itertools import pairwise

import torch
from torch import nn
from torch.nn import functional


class Conv(nn.Module):
    """A convolution whose weights are a matrix, as the Muon optimiser needs."""

    def __init__(self, inputs, outputs, side=3, stride=1, dilation=1, gain=1.0, normalised=True):
        super().__init__()
        fan_in = side * side * inputs
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) * (2 / fan_in) ** 0.5)
        self.bias = None if normalised else nn.Parameter(torch.zeros(outputs))
        self.norm = nn.BatchNorm2d(outputs, momentum=0.03) if normalised else nn.Identity()
        (self.norm if normalised else self).weight.data *= gain
        self.shape = outputs, side, side, inputs
        self.steps = stride, dilation * (side == 3), dilation

    def convolve(self, planes):
        weight = self.weight.view(self.shape).permute(0, 3, 1, 2)
        return functional.conv2d(planes, weight, self.bias, *self.steps)

    def forward(self, planes):
        return self.norm(self.convolve(planes))


class UNet(nn.Module):
    """Each level has half the size of the last, `widths` channels and `depths` residual layers.

    With a `stride` of 2 the first level, and so the output, is at half size. With `pooled`, the
    last level also sees its own mean over the picture. Without batch normalisation the deep
    levels die under Muon. It is slow in the first level, which has it only if `normalised`.
    """

    def __init__(self, inputs, outputs, widths, depths, stride=1, pooled=False, normalised=False):
        super().__init__()
        self.stem = Conv(inputs, widths[0], stride, stride, normalised=normalised)
        self.downs = nn.ModuleList(Conv(a, b, 2, 2) for a, b in pairwise(widths))
        self.levels = nn.ModuleList(
            nn.ModuleList(
                Conv(width, width, dilation=2**layer, gain=0.5, normalised=level > 0)
                for layer in range(depths[level])
            )
            for level, width in enumerate(widths)
        )
        self.pool = Conv(widths[-1], widths[-1], 1, gain=0.3, normalised=False) if pooled else None
        self.ups = nn.ModuleList(Conv(b, a, 1, gain=0.5) for a, b in pairwise(widths))
        self.merges = nn.ModuleList(
            Conv(width, width, gain=0.7, normalised=normalised or level > 0)
            for level, width in enumerate(widths[:-1])
        )
        self.head = Conv(widths[0], outputs, 1, gain=0.02, normalised=False)

    def forward(self, planes):
        skips = []
        for enter, layers in zip([self.stem, *self.downs], self.levels, strict=True):
            planes = enter(planes).relu_()
            if self.pool and layers is self.levels[-1]:
                planes = planes + self.pool(planes.mean((2, 3), keepdim=True))
            for layer in layers:
                planes = (layer(planes) + planes).relu_()
            skips.append(planes)
        for up, merge, skip in zip(self.ups[::-1], self.merges[::-1], skips[-2::-1], strict=True):
            planes = merge(functional.interpolate(up(planes), scale_factor=2.0) + skip).relu_()
        return self.head(planes).float()
