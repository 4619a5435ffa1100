"""The Python of the manual prints what its comments say."""

import re
from pathlib import Path

import pytest

from support import run_python

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def samples(page):
    return "".join(re.findall(r"(?s)```python\n(.*?)```", page.read_text("utf-8")))


@pytest.mark.parametrize("page", [page for page in PAGES if samples(page)], ids=lambda it: it.name)
def test_samples(page):
    code = samples(page)
    expected = re.findall(r"(?m)^ *print\(.*?\)(?:  # (.*))?$", code)
    printed = run_python(code).splitlines()
    assert len(printed) == len(expected)
    assert [line for line, comment in zip(printed, expected, strict=True) if comment] == [
        comment for comment in expected if comment
    ]
