"""What the checks of the examples share."""

import subprocess
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

Outcome = subprocess.CompletedProcess[str]


def run(*command: str | bytes | Path, stdin: str = "") -> Outcome:
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)


class ProgramCase(unittest.TestCase):
    """Runs programs on files in a folder of its own."""

    programs: tuple[str, ...]
    """A refusal starts with one of these names."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(TemporaryDirectory()))

    def file(self, name: str, content: bytes) -> Path:
        path = self.folder / name
        path.write_bytes(content)
        return path

    def output(self, outcome: Outcome) -> list[str]:
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        return outcome.stdout.splitlines()

    def assert_refused(self, outcome: Outcome, cause: str) -> None:
        self.assertEqual((outcome.returncode, outcome.stdout), (1, ""), outcome.stderr)
        self.assertRegex(outcome.stderr, rf"(?m)^({'|'.join(self.programs)}): ")
        self.assertIn(cause, outcome.stderr)
        self.assertNotIn("Traceback", outcome.stderr)
