"""What a file's header says of its pixels, and libvips does not pass on."""

import struct
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Self

import numpy as np
from PIL import TiffImagePlugin
from PIL.ExifTags import Base

from automatte.errors import InputError
from automatte.files.formats import refuse_raw
from automatte.files.profiles import SRGB_PRIMARIES, CodePoints, make_profile

_SENSOR_DATA = (32803, 34892)  # The photometric interpretations CFA and LinearRaw.
_SELECTION, _PREMULTIPLIED = 0, 1  # Kinds of ExtraSamples.


@dataclass(frozen=True)
class ColourTags:
    codes: CodePoints | None = None
    gamma: float | None = None
    primaries: tuple[float, ...] = SRGB_PRIMARIES
    premultiplied: bool = False
    monochrome: bool = False

    @classmethod
    def of_png(cls, exponent: float, points: Sequence[float]) -> Self:
        """From the numbers in gAMA and cHRM, where 0 and nothing stand for no chunk."""
        # Programs write a gamma of 2.2 to mean sRGB.
        gamma = 1 / exponent if exponent > 0.01 and abs(exponent - 1 / 2.2) > 0.005 else None
        if len(points) != 8 or not all(points):
            return cls(gamma=gamma)
        return cls(gamma=gamma, primaries=(*points[2:], *points[:2]))

    @property
    def limited_range(self) -> bool:
        return self.codes is not None and not self.codes.full_range

    def profile(self, name: str) -> bytes | None:
        """The profile to use if the file has none of its own."""
        return self.codes.profile(name) if self.codes else make_profile(self.primaries, self.gamma)


def png_tags(stream: IO[bytes]) -> ColourTags:
    """Read cICP, sRGB, gAMA and cHRM, in that order of precedence."""
    stream.seek(8)
    chunks = {}
    while True:
        length, kind = struct.unpack(">I4s", stream.read(8))
        if kind == b"IDAT":
            break
        end = stream.tell() + length + 4
        chunks[kind] = stream.read(min(length, 32))
        stream.seek(end)
    if b"cICP" in chunks:
        return ColourTags(CodePoints(*struct.unpack(">BBx?", chunks[b"cICP"])))
    if b"sRGB" in chunks:
        return ColourTags()
    gamma, points = (np.frombuffer(chunks.get(key, b""), ">u4") / 1e5 for key in (b"gAMA", b"cHRM"))
    return ColourTags.of_png(gamma.sum(), points.tolist())


def heif_tags(stream: IO[bytes]) -> ColourTags:
    """Read the properties of the primary item of an AVIF or HEIC file (ISO 23008-12)."""
    stream.seek(0)
    found = (body for kind, body in _boxes(memoryview(stream.read())) if kind == b"meta")
    meta = dict(_boxes(next(found, memoryview(b""))[4:]))
    if b"pitm" not in meta or b"iprp" not in meta:
        return ColourTags()
    primary, tables = int.from_bytes(meta[b"pitm"][4:]), dict(_boxes(meta[b"iprp"]))
    properties = list(_boxes(tables[b"ipco"]))
    links = meta.get(b"iref", memoryview(bytes(4)))
    width = 4 if links[0] else 2
    own = [
        (kind, body[width + 2 :][:width])
        for kind, body in _boxes(links[4:])
        if int.from_bytes(body[:width]) == primary
    ]
    # A grid of tiles may leave its properties to them.
    items = [primary, *(int.from_bytes(tile) for kind, tile in own if kind == b"dimg")]
    indices = _associations(tables[b"ipma"])
    held = [properties[index - 1] for item in items for index in indices.get(item, ()) if index]
    colours = (body for kind, body in held if kind == b"colr" and bytes(body[:4]) == b"nclx")
    codes = None
    if (nclx := next(colours, None)) is not None:
        primaries, transfer, flags = struct.unpack_from(">4xHH2xB", nclx)
        codes = CodePoints(primaries, transfer, flags >= 0x80)
    return ColourTags(
        codes,
        premultiplied=any(kind == b"prem" for kind, _ in own),
        monochrome=any(kind == b"av1C" and body[2] & 0x10 for kind, body in held),
    )


def _boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    while len(data) >= 8:
        size, kind = struct.unpack_from(">I4s", data)
        start = 16 if size == 1 else 8
        size = int.from_bytes(data[8:16]) if size == 1 else size or len(data)
        yield kind, data[start:size]
        data = data[max(size, start) :]


def _associations(ipma: memoryview) -> dict[int, list[int]]:
    """Each item's properties, which are numbered from 1."""
    item_format = ">IB" if ipma[0] else ">HB"
    index_format, bits = ("H", 0x7FFF) if ipma[3] & 1 else ("B", 0x7F)
    found, at = {}, 8
    for _ in range(int.from_bytes(ipma[4:8])):
        item, count = struct.unpack_from(item_format, ipma, at)
        at += struct.calcsize(item_format)
        layout = f">{count}{index_format}"
        found[item] = [index & bits for index in struct.unpack_from(layout, ipma, at)]
        at += struct.calcsize(layout)
    return found


def tiff_selections(stream: IO[bytes], name: str) -> list[bool]:
    """Whether each extra channel is a saved selection. Refuse what libvips would misread."""
    stream.seek(0)
    header = stream.read(16)
    order, big = header[:2], b"+" in header[:4]
    # Pillow knows a BigTIFF only by the little-endian signature, but takes the order apart.
    tags = TiffImagePlugin.ImageFileDirectory_v2(
        b"II+\0" + header[4:] if big else header[:8], prefix=order
    )
    stream.seek(tags.next)
    # Whether the file is damaged is for the decoder to say.
    with warnings.catch_warnings(action="ignore"):
        tags.load(stream)
        refuse_preview(tags, name)
        tiled = Base.TileWidth in tags and tags.get(Base.SamplesPerPixel, 1) != 1
        planar, extras = tags.get(Base.PlanarConfiguration) == 2, tags.get(Base.ExtraSamples, ())
    if tiled and planar:
        raise InputError(
            f"Cannot use {name}: it is a tiled TIFF with a separate plane for each channel. "
            "Save it with interleaved channels, or in strips."
        )
    if _PREMULTIPLIED in extras[1:]:
        raise InputError(
            f"Cannot use {name}: its premultiplied transparency comes after another extra "
            "channel. Save it without the extra channels."
        )
    return [kind == _SELECTION for kind in extras]


def refuse_preview(tags: TiffImagePlugin.ImageFileDirectory_v2, name: str) -> None:
    """Most camera raw files are TIFFs whose first page is a thumbnail."""
    reduced = tags.get(Base.NewSubfileType) == 1
    sensor = tags.get(Base.PhotometricInterpretation) in _SENSOR_DATA
    if Base.DNGVersion in tags or sensor or (reduced and Base.SubIFDs in tags):
        refuse_raw(name)
    if reduced and tags.next:
        raise InputError(
            f"Cannot use {name}: the first page of this TIFF is only a thumbnail. "
            "Save the full picture as a file of its own."
        )
