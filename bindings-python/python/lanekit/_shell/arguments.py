"""The command's flags. Those that are settings of the model have the settings' names."""

from __future__ import annotations

import csv
import re
import sys
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from lanekit import __version__
from lanekit.ffm._model import DEFAULTS

EVERY_CPU = 1024
"""The most workers. The library starts no more of them than the process has CPUs."""


class UsageError(ValueError):
    """A mistake in the arguments themselves."""


class Arguments(Namespace):
    """The value of each flag, which is None if it is absent and has no default."""

    def __init__(self) -> None:
        self.spellings: dict[str, str] = {}

    def flag(self, name: str) -> str:
        """The flag for a setting, as the user has spelt it."""
        return self.spellings.get(name, f"--{name.replace('_', '-')}")


def parse(words: Sequence[str]) -> Arguments:
    top = _Parser(prog="lanekit", description="CPU kernels for machine learning.")
    top.add_argument("--version", action="version", version=f"lanekit {__version__}")
    about = "A field-aware factorization machine, for libffm text and CSV"
    ffm = top.add_subparsers(required=True).add_parser("ffm", help=about, description=about)
    commands = ffm.add_subparsers(required=True)
    for name, about, add_arguments in (
        ("train", "Fit a model", _add_train),
        ("predict", "Write a prediction on each line", _add_predict),
    ):
        command = commands.add_parser(name, help=about, description=about)
        command.set_defaults(command=name)
        add_arguments(command)
        # Only a parser without subcommands takes flags between its positional arguments.
        if list(words[:2]) == ["ffm", name]:
            return command.parse_intermixed_args(words[2:], Arguments())
    # What is left is a request for help or for the version, or else a mistake.
    top.parse_args(words)
    raise UsageError("the command must come first")


class _Parser(ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        # If stdout cannot take the help, fail while the error can still be worded.
        sys.stdout.flush()
        super().exit(status, message)

    def error(self, message: str) -> NoReturn:
        message = re.sub(r"^the following arguments are required: (.*)", r"missing \1", message)
        raise UsageError(f"{message} (see {self.prog} --help)")


class _Noted(Action):
    """Stores a flag's value, and notes its spelling for messages."""

    def __call__(self, _: ArgumentParser, given: Namespace, value: Any, flag: Any = None) -> None:
        # `-l` stands for both penalties.
        for name in self.dest.split():
            setattr(given, name, self.const if self.nargs == 0 else value)
            given.spellings[name] = flag


def _add_train(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] TRAIN [MODEL]"
    parser.add_argument("data", metavar="TRAIN", type=_input, help=_DATA_HELP)
    about = "the file to write (TRAIN's base name and .model)"
    parser.add_argument("model", metavar="MODEL", nargs="?", type=_output, help=about)

    model = _Group(parser, "the model")
    model.switch("--regression", "predict a number, and not one of two classes")
    model.value("-k --latent-dim", "N", _whole, "the length of a latent vector")
    model.value("-r --learning-rate", "X", _number, "AdaGrad's rate")
    both = "lambda_linear lambda_latent"
    model.value("-l --lambda", "X", _number, "both L2 penalties", dest=both)
    model.value("--lambda-linear", "X", _number, "the penalty on linear weights")
    model.value("--lambda-latent", "X", _number, "the penalty on latent weights")
    model.value("--min-count", "N", _whole, "leave out features that occur less often (1)")
    model.switch("--no-norm", "do not scale examples to a norm of 1", "normalize", False)
    model.switch("--no-rand --no-shuffle", "learn in the order of the file", "shuffle", False)
    model.switch("--on-disk", "for libffm's scripts; a large file goes to the disk by itself")
    model.value("--seed", "N", _seed, "of the first weights, the order and the share (1)")
    model.value("--continue", "MODEL", str, "go on from this model", dest="earlier")
    model.switch("--checkpoint", "save AdaGrad's sums too, for --continue, which keeps them")

    about = "Without -t, -p and --validation, it holds out a share of TRAIN and stops early."
    stop = _Group(parser, "when to stop", about)
    stop.value("-t --epochs", "N", _whole, "the passes, or with early stopping the most", False)
    stop.value("--validation", "FILE", _input, "stop early by these examples")
    stop.value("-p", "FILE", _input, "only report on these examples", dest="watched")
    stop.switch("--auto-stop", "stop at the first epoch that is no better, even with -p")
    stop.value("--patience", "N", _whole, "stop after this many epochs that are no better")
    stop.value("--metric", "NAME", str, "what stopping watches: loss, auc or rmse (loss)")
    stop.value("--validation-fraction", "X", _number, "the share to hold out")

    table = _add_csv(parser, "read CSV, with the labels in this column")
    table.columns("--categorical", "columns of numbers, such as ids, that are categories")
    table.value("--weight", "COLUMN", str, "the weights of the rows")

    process = _add_process(parser)
    process.value("--memory-limit", "SIZE", _size, "the most that the model may take (8G)")
    process.value("--buffer-size", "SIZE", _size, "the most of a libffm file in memory (256M)")


def _add_predict(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] DATA MODEL OUT"
    parser.add_argument("data", metavar="DATA", type=_input, help=_DATA_HELP)
    parser.add_argument("model", metavar="MODEL", help="a model from train, Python or C")
    parser.add_argument("out", metavar="OUT", type=_output, help="the file to write; - is stdout")
    _add_csv(parser, "the labels, to report the loss (the column of training)")
    _add_process(parser)


_DATA_HELP = "libffm text or CSV, plain or gzip; - is stdin"


def _add_csv(parser: ArgumentParser, about_label: str) -> _Group:
    table = _Group(parser, "CSV")
    table.value("--label", "COLUMN", str, about_label)
    table.columns("--ignore", "columns to leave out")
    table.value("--delimiter", "C", _delimiter, "between cells (a comma, semicolon or tab)")
    table.switch("--no-header", "line 1 is data, and the columns are named 0, 1 and so on")
    return table


def _add_process(parser: ArgumentParser) -> _Group:
    process = _Group(parser, "the process")
    process.value("-s --workers", "N", _workers, "the threads, which change no bit (every CPU)")
    parser.set_defaults(workers=EVERY_CPU)
    process.switch("--quiet", "report only errors")
    return process


class _Group:
    """Flags that stand together in the help."""

    def __init__(self, parser: ArgumentParser, title: str, about: str | None = None) -> None:
        self.add = parser.add_argument_group(title, about).add_argument

    def value(
        self,
        flags: str,
        metavar: str,
        kind: Callable[[str], object],
        about: str,
        shows_default: bool = True,
        dest: str | None = None,
    ) -> None:
        flag = self.add(*flags.split(), action=_Noted, metavar=metavar, type=kind, dest=dest)
        has_default = shows_default and flag.dest in DEFAULTS
        flag.help = f"{about} ({DEFAULTS[flag.dest]})" if has_default else about

    def switch(self, flags: str, about: str, dest: str | None = None, value: bool = True) -> None:
        self.add(*flags.split(), action=_Noted, nargs=0, const=value, dest=dest, help=about)

    def columns(self, flag: str, about: str) -> None:
        self.add(flag, action="extend", metavar="A,B", type=_names, help=about)


def _input(text: str) -> str:
    return "/dev/stdin" if text == "-" else text


def _output(text: str) -> str:
    return "/dev/stdout" if text == "-" else text


def _whole(text: str, bits: int = 32) -> int:
    if not text.isdecimal() or int(text) >> bits:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**bits - 1}")
    return int(text)


def _seed(text: str) -> int:
    return _whole(text, bits=64)


def _workers(text: str) -> int:
    if _whole(text) == 0:
        raise ArgumentTypeError("it must be at least 1")
    return min(int(text), EVERY_CPU)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a number, such as 0.5") from None


def _size(text: str) -> int:
    if not (size := re.fullmatch(r"(\d{1,20}(?:\.\d+)?) ?(?:([KMGT])I?)?B?", text.upper())):
        raise ArgumentTypeError(f"{text!r} is not a size, such as 512M or 1.5G")
    return int(float(size[1]) * (1 << 10 * " KMGT".index(size[2] or " ")))


def _delimiter(text: str) -> str:
    delimiter = "\t" if text in (r"\t", "tab") else text
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise ArgumentTypeError(f"{text!r} cannot separate cells; give one character, or tab")
    return delimiter


def _names(text: str) -> list[str]:
    """A row of CSV, so that a name with a comma can stand in quotes."""
    return [name for row in csv.reader(text.splitlines()) for name in row if name.strip()]
