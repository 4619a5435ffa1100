"""Fetches a model's files from Hugging Face."""

import json
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download


def fetch(model: str, name: str) -> str:
    """The path of one of the model's files, in Hugging Face's cache."""
    try:
        return hf_hub_download(model, name)
    except OSError as error:
        raise OSError(f"cannot fetch {name} of {model}: {error}") from error


def fetch_json(model: str, name: str) -> Any:
    return json.loads(Path(fetch(model, name)).read_bytes())
