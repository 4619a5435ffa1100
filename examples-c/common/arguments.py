"""Checks what a user gives on the command line."""


def check_text(name: str, text: str) -> None:
    # Python keeps the bytes of an argument that it cannot decode as lone surrogates.
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise ValueError(f"the {name} is not Unicode text")
    if not text.strip():
        raise ValueError(f"the {name} is empty")
