"""The decoder of examples-c/generate, on the library under test."""

from pathlib import Path
from tempfile import TemporaryDirectory

from compare.checks import CheckError
from compare.layers.blocks import Format
from compare.native import ROOT, Lanekit
from generate.binding import Decoder
from generate.checkpoint import published
from generate.prepare import write_weights

SOURCES = "generate/decoder.c", "generate/model.c", "common/weights.c"


def load(lanekit: Lanekit, format: Format) -> Decoder:
    library = lanekit.compile(*(ROOT / "examples-c" / source for source in SOURCES))
    with TemporaryDirectory() as folder:
        write_weights(published(), weights := Path(folder, "weights"))
        try:
            return Decoder(library, weights, format.name.lower())
        except ValueError as error:
            raise CheckError(str(error)) from error
