import ast

import pytest

from tests.helpers import ROOT

LAYERS = ["schemas", "normalization", "pipeline", "flows"]


def list_imports(nodes):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_imports_point_one_way(layer):
    forbidden = {*LAYERS[LAYERS.index(layer) + 1 :], "prefect", "prefect_dask", "tests", "benchmarks"}
    for file in (ROOT / layer).rglob("*.py"):
        tree = ast.parse(file.read_text(encoding="utf-8"))
        # A command may reach `flows`, but only from inside its function.
        lazy = {"flows"} if file.parent == ROOT / "pipeline/cli" else set()

        assert not set(list_imports(ast.walk(tree))) & (forbidden - lazy), file
        assert not set(list_imports(tree.body)) & forbidden, file
