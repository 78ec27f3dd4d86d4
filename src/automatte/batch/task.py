"""One photo's files, for `automatte cut` and batches: check, cut, encode, and only then write."""

import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from automatte import files
from automatte.errors import InputError
from automatte.files.sources import STANDARD_STREAM
from automatte.hints import Prompts, read_hints
from automatte.report.records import Record, trial_record
from automatte.settings import Settings

if TYPE_CHECKING:
    from automatte.result import Result

STREAM = Path(STANDARD_STREAM)


@dataclass(frozen=True)
class Task:
    image: Path
    hints: Mapping[str, Path]
    """By kind: strokes, trimap, mask."""
    outputs: Mapping[str, Path]
    """By kind: cutout, alpha, report."""
    settings: Settings
    prompts: Prompts = field(default_factory=Prompts)

    def inputs(self) -> dict[str, Path]:
        """Every file that is read, by kind."""
        inputs = {"image": self.image, **self.hints}
        if isinstance(background := self.settings.background, str) and os.path.lexists(background):
            inputs["background"] = Path(background)
        return inputs

    def paths(self) -> Record:
        """The inputs and outputs, for a JSON record."""
        return {kind: str(path) for kind, path in (*self.inputs().items(), *self.outputs.items())}

    def check(self, force: bool) -> None:
        """Refuse outputs that could not be written, before any time is spent."""
        if len({path.resolve() for path in self.outputs.values()}) < len(self.outputs):
            raise InputError("Two of -o, --alpha and --report name the same file. Change one.")
        inputs = self.inputs().values()
        for kind, path in self.outputs.items():
            is_page = path == STREAM or path.suffix.lower() in (".html", ".htm")
            if kind == "report" and not is_page:
                raise InputError(f"--report {path} is to be a web page. End it with .html.")
            files.check_destination(path, inputs=inputs, force=force)
            if kind != "report":
                self.settings.output().format_for(files.suffix_of(path), matte=kind == "alpha")

    def cut(
        self, progress: Callable[[str, float], None] | None = None
    ) -> "tuple[Result, dict[str, bytes]]":
        """Return the result and the bytes of each output. Nothing is written."""
        from automatte.session import Session

        session = Session(files.read_photo(self.image))
        hints = read_hints(
            session.photo,
            **{**self.hints, **asdict(self.prompts)},
            stroke_colours=self.settings.stroke_colours,
            semantic=self.settings.names_models,
        )
        result = session.cut(hints, self.settings, progress=progress)
        return result, {kind: self._encode(kind, result) for kind in self.outputs}

    def _encode(self, kind: str, result: "Result") -> bytes:
        if kind != "report":
            return result.encode(kind, files.suffix_of(self.outputs[kind]), self.settings)
        from automatte.report.single import render_report

        return render_report(result, self.image.name, self._command(result))

    def _command(self, result: "Result") -> list[str]:
        """The command that gives this result without searching again."""
        settings = self.settings
        if result.mode != "default":
            winner = trial_record(result.trials[0])
            pins = tuple(winner["parameters"].items())
            settings = replace(settings, method=winner["method"], grid="default", set=pins)
        words = ["automatte", "cut", _argument(self.image)]
        for kind, path in self.hints.items():
            words += [f"--{kind}", _argument(path)]
        words += [*self.prompts.arguments(), *settings.arguments()]
        for kind, option in (("cutout", "-o"), ("alpha", "--alpha")):
            if kind in self.outputs:
                path = self.outputs[kind]
                again = path if path == STREAM else path.with_stem(f"{path.stem}-again")
                words += [option, _argument(again)]
        return words

    def write(
        self, contents: Mapping[str, bytes], replaceable: Collection[str], follow_links: bool = True
    ) -> None:
        """Write the outputs, over files only for the `replaceable` kinds.

        If one fails, the new files before it are taken back.
        """
        created = []
        try:
            for kind, path in self.outputs.items():
                existed = path == STREAM or path.exists()
                files.write_atomically(
                    path, contents[kind], replace=kind in replaceable, follow_link=follow_links
                )
                if not existed:
                    created.append(path)
        except BaseException:
            for path in created:
                path.unlink()
            raise


def _argument(path: Path) -> str:
    """A path as a word that cannot be taken for an option."""
    return f"./{path}" if path != STREAM and str(path).startswith("-") else str(path)


def failed_trials(result: "Result") -> str | None:
    """A warning, if the result was reached without some of its candidates."""
    failed = [f"{trial.name}: {trial.error}" for trial in result.trials if trial.error]
    if not failed:
        return None
    return f"{len(failed)} of {len(result.trials)} candidates failed. The first was {failed[0]}"


def summary(result: "Result", seconds: float) -> Record:
    """What `cut --json` and a batch's line both say of a result."""
    height, width = result.alpha.shape
    return {
        "width": width,
        "height": height,
        "doubt": result.doubt,
        "seconds": round(seconds, 3),
        "warning": failed_trials(result),
    }
