"""The file formats, how to recognise each, and what each can hold."""

import re
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from automatte.errors import InputError
from automatte.files.raster import size_text


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    signature: bytes
    """A regular expression that matches the start of a file."""
    depths: tuple[int, ...] = (8,)
    """Bits for each sample. 32 is float."""
    alpha: bool = True
    """Whether it holds partial transparency."""
    faintest_alpha: float = 0
    """Where 16 bits are stored as fewer, the least alpha that is sure to stay above 0."""
    profiles: tuple[bytes, ...] = (b"RGB",)
    exif: bool = True
    lossy: bool = False
    """Whether a file may have been compressed with loss."""
    longest_side: int = 10_000_000
    extra: tuple[str, str] | None = None
    """The extra that it needs, and the module that the extra installs."""

    def codec(self) -> ModuleType:
        """Import the module of this format's extra."""
        assert self.extra
        extra, module = self.extra
        try:
            return import_module(module)
        except ImportError as error:
            raise InputError(
                f"{self.name} files need the {extra} extra: pip install 'automatte[{extra}]'"
            ) from error

    def check_shape(self, shape: tuple[int, ...]) -> None:
        """Refuse a picture that is too wide or too tall for this format."""
        if max(shape[:2]) > self.longest_side:
            raise InputError(
                f"The picture is {size_text(shape)}, and {self.name} holds at most "
                f"{self.longest_side} pixels on a side. Save as .png or .tif."
            )

    def depth_for(self, depth: int) -> int:
        """The least depth that loses nothing, or else the most there is."""
        return min((held for held in self.depths if held >= depth), default=self.depths[-1])


_RGB_OR_GREY = (b"RGB", b"GRAY")
PNG = Format("PNG", (".png",), rb"\x89PNG", (8, 16), profiles=_RGB_OR_GREY)
JPEG = Format(
    "JPEG",
    (".jpg", ".jpeg", ".jpe", ".jfif"),
    rb"\xff\xd8",
    alpha=False,
    profiles=_RGB_OR_GREY,
    lossy=True,
    longest_side=65_500,
)
TIFF = Format(
    "TIFF", (".tif", ".tiff"), rb"II[*+]\0|MM\0[*+]", (8, 16, 32), profiles=_RGB_OR_GREY, exif=False
)
WEBP = Format("WebP", (".webp",), rb"RIFF....WEBP", lossy=True, longest_side=16_383)
AVIF = Format(
    "AVIF",
    (".avif",),
    rb"....ftyp(....){0,8}avi[fs]",
    (8, 16),
    faintest_alpha=2**-12,
    lossy=True,
    longest_side=16_384,
)
BMP = Format("BMP", (".bmp",), rb"BM", alpha=False, profiles=(), exif=False)
GIF = Format("GIF", (".gif",), rb"GIF8", alpha=False, profiles=(), exif=False, longest_side=65_535)
HEIC = Format(
    "HEIC",
    (".heic", ".heif", ".hif"),
    rb"....ftyp(he[iv].|m[is]f1)",
    (8, 16),
    faintest_alpha=2**-10,
    lossy=True,
    longest_side=16_384,
    extra=("heic", "pillow_heif"),
)
EXR = Format(
    "EXR", (".exr",), rb"v/1\x01", (32,), profiles=(), exif=False, extra=("exr", "OpenEXR")
)

# AVIF comes before HEIC, whose signature also matches some AVIF files.
FORMATS = (PNG, JPEG, TIFF, WEBP, AVIF, BMP, GIF, HEIC, EXR)
READABLE_SUFFIXES = frozenset(suffix for each in FORMATS for suffix in each.suffixes)
SIGNATURE_LENGTH = 64
RAW_SUFFIXES = frozenset(
    (".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw")
)
# CR2, CR3, ORF, RW2 and RAF. The others can be told from a TIFF only by their tags.
_RAW_SIGNATURE = rb"II\*\0\x10\0\0\0CR|....ftypcrx |IIR[OS]|MMOR|IIU\0|FUJIFILMCCD"


def refuse_raw(name: str) -> NoReturn:
    raise InputError(
        f"Cannot use {name}: it is a camera raw file. Develop it, and export a TIFF or JPEG."
    )


def format_of(start: bytes, name: str) -> Format:
    """Recognise a file by its first bytes, whatever it is called."""
    if not start:
        raise InputError(f"Cannot read {name}: the file is empty.")
    if re.match(_RAW_SIGNATURE, start, re.DOTALL):
        refuse_raw(name)
    for candidate in FORMATS:
        if re.match(candidate.signature, start, re.DOTALL):
            return candidate
    known = ", ".join(candidate.name for candidate in FORMATS)
    raise InputError(f"Cannot read {name}: it is not an image in one of these formats: {known}.")


def output_format(suffix: str, *, transparent: bool, keep_metadata: bool = False) -> Format:
    """The format that a suffix such as ".png" names, if it can hold what is asked of it."""
    chosen = next((held for held in FORMATS if suffix.lower() in held.suffixes), None)
    if chosen is None:
        known = ", ".join(held.suffixes[0] for held in FORMATS)
        what = f"the extension {suffix}" if suffix else "no extension"
        raise InputError(f"Cannot write a file with {what}. End its name in one of {known}.")
    if transparent and not chosen.alpha:
        raise InputError(
            f"{chosen.name} cannot hold a cut-out's transparency. Save as .png, .webp or .tif, "
            "or give a background, such as --background white."
        )
    if keep_metadata and not chosen.exif:
        raise InputError(
            f"Camera data cannot be kept in {chosen.name} output. Save as .png, .jpg or .webp, "
            "or leave out --keep-metadata."
        )
    if chosen.extra:
        chosen.codec()
    return chosen
