"""ICC profiles for colours that a file describes in some other way, so that they can be kept."""

import struct
from dataclasses import dataclass

import numpy as np

from automatte.arrays import Doubles
from automatte.errors import InputError
from automatte.files.colour import to_linear

Primaries = tuple[float, ...]
"""The x and y of red, green, blue and white."""

_D65, _C = (0.3127, 0.329), (0.31, 0.316)
_P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
_SMPTE_170 = (0.63, 0.34, 0.31, 0.595, 0.155, 0.07, *_D65)
SRGB_PRIMARIES = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, *_D65)

# The code points of ITU-T H.273. 0 and 2 say nothing.
_PRIMARIES = {
    **dict.fromkeys((0, 1, 2), SRGB_PRIMARIES),
    4: (0.67, 0.33, 0.21, 0.71, 0.14, 0.08, *_C),
    5: (0.64, 0.33, 0.29, 0.6, 0.15, 0.06, *_D65),
    6: _SMPTE_170,
    7: _SMPTE_170,
    8: (0.681, 0.319, 0.243, 0.692, 0.145, 0.049, *_C),
    9: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, *_D65),
    11: (*_P3, 0.314, 0.351),
    12: (*_P3, *_D65),
    22: (0.63, 0.34, 0.295, 0.605, 0.155, 0.077, *_D65),
}
# The video curves (1, 6, 7, 14 and 15) describe a camera. On a display they stand for sRGB's.
_GAMMAS = {**dict.fromkeys((0, 1, 2, 6, 7, 13, 14, 15)), 4: 2.2, 5: 2.8, 8: 1.0}
_HDR_CURVES = {16: "PQ", 18: "HLG"}

_D50 = np.array([0.9642, 1, 0.8249])
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)


@dataclass(frozen=True)
class CodePoints:
    """The contents of a PNG's cICP chunk, or of an AVIF or HEIC file's nclx box."""

    primaries: int
    transfer: int
    full_range: bool

    def profile(self, name: str) -> bytes | None:
        if self.transfer in _HDR_CURVES:
            raise InputError(
                f"Cannot use {name}: it is HDR, on the {_HDR_CURVES[self.transfer]} curve. "
                "Export it in standard range, or as EXR."
            )
        if self.primaries not in _PRIMARIES or self.transfer not in _GAMMAS:
            raise InputError(
                f"Cannot use {name}: its colour space (primaries {self.primaries}, transfer "
                f"{self.transfer} in H.273) is not supported. Export it with an ICC profile."
            )
        return make_profile(_PRIMARIES[self.primaries], _GAMMAS[self.transfer])


def make_profile(primaries: Primaries, gamma: float | None) -> bytes | None:
    """A version 2 display profile, or `None` for sRGB. A `gamma` of `None` is sRGB's curve."""
    if gamma is None and np.allclose(primaries, SRGB_PRIMARIES, atol=0.002):
        return None
    if gamma is None:
        table = np.rint(65535 * to_linear(np.linspace(0, 1, 1024)))
    else:
        table = np.array([round(256 * gamma)])
    label = b"RGB, as the photo's colour tags describe it\0"
    tags = {
        b"desc": b"desc" + struct.pack(">4xI", len(label)) + label + bytes(78),
        b"cprt": b"text\0\0\0\0No copyright\0",
        b"wtpt": b"XYZ \0\0\0\0" + _fixed(_D50),
    }
    for letter, column in zip((b"r", b"g", b"b"), _to_xyz(primaries).T, strict=True):
        tags[letter + b"XYZ"] = b"XYZ \0\0\0\0" + _fixed(column)
        tags[letter + b"TRC"] = struct.pack(">4s4xI", b"curv", len(table))
        tags[letter + b"TRC"] += table.astype(">u2").tobytes()
    start, index, body = 132 + 12 * len(tags), struct.pack(">I", len(tags)), b""
    for tag, data in tags.items():
        index += struct.pack(">4sII", tag, start + len(body), len(data))
        body += data + bytes(-len(data) % 4)
    header = struct.pack(
        ">I4xI12s3H6x4s28x", start + len(body), 0x02100000, b"mntrRGB XYZ ", 2000, 1, 1, b"acsp"
    )
    return (header + _fixed(_D50)).ljust(128, b"\0") + index + body


def _to_xyz(primaries: Primaries) -> Doubles:
    """The matrix from linear RGB to XYZ, adapted to D50 as ICC profiles are."""
    x, y = np.reshape(primaries, (4, 2)).T
    xyz = np.stack([x, y, 1 - x - y])
    if y[3] <= 0:
        raise ValueError("the white point has no luminance")
    colours, white = xyz[:, :3], xyz[:, 3] / y[3]
    cones = _BRADFORD @ (colours * np.linalg.solve(colours, white))
    gains = (_BRADFORD @ _D50) / (_BRADFORD @ white)
    return np.linalg.solve(_BRADFORD, gains[:, None] * cones).astype(np.float64)


def _fixed(values: Doubles) -> bytes:
    return np.rint(values * 65536).astype(">i4").tobytes()
