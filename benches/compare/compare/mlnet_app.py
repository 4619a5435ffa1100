"""The ML.NET application of bindings-csharp/MlNet, as a process that fits models on request."""

import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from compare.checks import CheckError
from compare.native import ROOT


@dataclass(frozen=True)
class App:
    """The two ends of a conversation with `FitServer`."""

    requests: IO[bytes]
    answers: IO[bytes]

    def ask(self, request: str) -> Any:
        self.requests.write(f"{request}\n".encode())
        if answer := self.answers.readline():
            return json.loads(answer)
        raise CheckError(f"the .NET application ended without answering {request!r}")


@contextmanager
def running(files: Mapping[str, Path]) -> Iterator[App]:
    """Starts a copy of the application, with these files copied into its folder by name."""
    with TemporaryDirectory() as folder:
        shutil.copytree(_built().name, folder, dirs_exist_ok=True)
        for name, source in files.items():
            shutil.copyfile(source, Path(folder, name))
        adult = script("scripts/fetch-mlnet", "adult")
        command = [str(ROOT / "scripts/dotnet"), f"{folder}/MlNet.dll", "serve", adult]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe) as process:
            assert process.stdin and process.stdout
            yield App(process.stdin, process.stdout)


@cache
def _built() -> TemporaryDirectory[str]:
    folder = TemporaryDirectory()
    script("bindings-csharp/MlNet/build", folder.name)
    return folder


def script(path: str, argument: str) -> str:
    """Runs one of the project's scripts, and returns what it prints."""
    done = subprocess.run([ROOT / path, argument], stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        raise CheckError(f"{path} failed")
    return done.stdout.removesuffix("\n")
