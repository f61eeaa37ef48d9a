"""A model may be named by its folder or its address. The card and the statistics show only its name."""

import re

# "maker/model", as on the Hub. One that ends like a file of weights is a path.
HUB_NAME = re.compile(r"(?!.*\.(?:gguf|bin|pt|safetensors)$)\w[\w.-]*/[^/\\]+")
ADDRESS = re.compile(r"\w+://[^/]*")
# A query or an email address.
PRIVATE = re.compile(r"[?#&;]\S*=\S*|[\w.+-]+@[\w-]+\.[A-Za-z][\w.]*")


def clean_model_name(name: str) -> str:
    """Return the name without folders, a host, a query or an email address."""
    name = PRIVATE.sub("", ADDRESS.sub("/", name))
    if not HUB_NAME.fullmatch(name):
        name = re.split(r"[/\\]", name.rstrip("/\\"))[-1]
    return name.strip() or "unnamed model"
