"""The Python of the manual prints what its comments say."""

import re
import subprocess
from pathlib import Path

import pytest

from support import run_python

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def samples(page):
    return "".join(re.findall(r"(?s)```python\n(.*?)```", page.read_text("utf-8")))


@pytest.mark.parametrize("page", [page for page in PAGES if samples(page)], ids=lambda it: it.name)
def test_samples(page, monkeypatch):
    code = samples(page)
    if "adult.data" in code:
        fetch = [CHECKOUT / "scripts/fetch-mlnet", "adult"]
        monkeypatch.chdir(subprocess.check_output(fetch, text=True).strip())
    expected = re.findall(r"(?m)^ *print\(.*?\)(?:  # (.*))?$", code)
    printed = run_python(code).splitlines()
    assert len(printed) == len(expected)
    assert [line for line, comment in zip(printed, expected, strict=True) if comment] == [
        comment for comment in expected if comment
    ]
