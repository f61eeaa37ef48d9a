"""The Hub's client, set up the same way for downloading and for publishing."""

import os
import sys

from huggingface_hub import HfApi, constants
from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]


def make_client() -> HfApi:
    """A client with telemetry off, for the server that HF_ENDPOINT names."""
    constants.HF_HUB_DISABLE_TELEMETRY = True
    if not sys.stderr.isatty():
        disable_progress_bars()  # In a log they are several lines for each file.
    return HfApi(endpoint=os.environ.get("HF_ENDPOINT", "").rstrip("/") or None)
