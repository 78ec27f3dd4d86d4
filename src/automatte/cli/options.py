"""The options that several subcommands share."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from automatte.errors import InputError
from automatte.methods import METHODS

Command = TypeVar("Command", bound=Callable[..., Any])

DEFAULT_MARGIN = 16
STREAM = Path("-")

# The library checks files itself, with better messages.
FILE = click.Path(path_type=Path, readable=False)


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _parse_pins(
    _context: click.Context, _option: click.Parameter, pins: tuple[str, ...]
) -> tuple[tuple[str, float], ...]:
    values: dict[str, float] = {}
    for pin in pins:
        name, _, text = pin.partition("=")
        name = name.strip().replace("-", "_")
        try:
            number = float(text)
        except ValueError:
            raise click.BadParameter(f"{pin!r} is not NAME=NUMBER, such as levels=2.") from None
        if name in values:
            raise click.BadParameter(f"{name} is set twice. Give it one value.")
        values[name] = int(number) if number.is_integer() else number
    return tuple(sorted(values.items()))


def _parse_crop(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> int | str | None:
    # Batches store a margin in pixels as a number. The library checks any other.
    return int(text) if text and text.isdecimal() else text


def _pixels(text: str) -> tuple[float, ...]:
    """Numbers between commas. The library checks how many there are, and where they lie."""
    try:
        return tuple(map(float, text.split(",")))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not pixels between commas.") from None


def given(**paths: Path | None) -> dict[str, Path]:
    """The paths that the user gave, by kind."""
    return {kind: path for kind, path in paths.items() if path is not None}


def check_standard_input(*inputs: Path | None) -> None:
    """Refuse to read standard input twice, or to wait for an image to be typed."""
    if inputs.count(STREAM) > 1:
        raise InputError("Only one input can be - (standard input). Name a file for the others.")
    if STREAM in inputs and sys.stdin.isatty():
        raise InputError("Standard input is a terminal. Pipe an image in, or name a file.")


as_json = click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
force = click.option("--force", is_flag=True, help="Replace existing files, but never an input.")
threads = click.option(
    "--threads",
    type=click.IntRange(min=1),
    metavar="N",
    help="Threads for one photo.  [default: every core]",
)
hints = _together(
    click.option("--strokes", type=FILE, metavar="FILE", help="Strokes to keep and to remove."),
    click.option(
        "--trimap", type=FILE, metavar="FILE", help="White keeps, black removes, grey is unknown."
    ),
    click.option("--mask", type=FILE, metavar="FILE", help="A rough mask from another tool."),
)
prompts = _together(
    click.option(
        "--box", type=_pixels, metavar="X0,Y0,X1,Y1", help="Keep the subject in this box."
    ),
    click.option(
        "--keep", type=_pixels, metavar="X,Y", multiple=True, help="Click on what to keep."
    ),
    click.option(
        "--remove", type=_pixels, metavar="X,Y", multiple=True, help="Click on a part to remove."
    ),
)
stroke_colours = click.option(
    "--stroke-colours",
    metavar="KEEP,REMOVE",
    help="The strokes' two colours, if they are not the usual ones.",
)
criterion = click.option(
    "--criterion",
    type=click.Choice(["auto", "cc", "mi"]),
    default="auto",
    show_default=True,
    help="What judges the mattes.",
)

# One option for each field of `Settings`.
settings = _together(
    click.option("--background", metavar="COLOUR|IMAGE", help="Put the subject on this."),
    click.option(
        "--crop",
        callback=_parse_crop,
        is_flag=False,
        flag_value=str(DEFAULT_MARGIN),
        metavar="[PIXELS|N%]",
        help="Crop to the subject, with a margin in pixels or as a share of the output "
        f"({DEFAULT_MARGIN} if none is given).",
    ),
    click.option("--size", metavar="WxH", help="Scale and centre the subject on this canvas."),
    click.option(
        "--quality", type=click.IntRange(1, 100), metavar="N", help="For JPEG, WebP, AVIF and HEIC."
    ),
    click.option("--shadow", is_flag=True, help="Add a soft contact shadow on the background."),
    click.option(
        "--despill", is_flag=True, help="Take the backdrop's colour off the subject's rim."
    ),
    click.option("--keep-metadata", is_flag=True, help="Keep the camera and location data."),
    stroke_colours,
    click.option(
        "--method",
        type=click.Choice(["auto", *METHODS]),
        default="auto",
        help="Search one method's grid instead of using the default recipe.",
    ),
    click.option(
        "--grid",
        type=click.Choice(["default", "paper"]),
        default="default",
        help="Search a short list of settings, or the published one.",
    ),
    click.option(
        "--set",
        multiple=True,
        callback=_parse_pins,
        metavar="NAME=VALUE",
        help="Pin one of the method's parameters. May be repeated.",
    ),
    criterion,
    click.option("--semantic", is_flag=True, help="Use pretrained models (the semantic extra)."),
    click.option("--model", metavar="NAME|DIR", help="As --semantic, with this DINOv2 model."),
    click.option("--sam-model", metavar="NAME|DIR", help="As --semantic, with this SAM 2 model."),
)
