import re

import nbformat
import pytest
from refresh_notebooks import NOTEBOOKS, outputs, run

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
PATH_OR_TIME = re.compile(r"/(tmp|home|Users|var)/|[A-Z]:\\|\d\d:\d\d:\d\d|simulated in")


def kinds_of_output(notebook):
    return {kind for output in outputs(notebook) for kind in output.get("data", ())}


def test_the_notebooks_are_found():
    assert len(NOTEBOOKS) >= 4


@each_notebook
def test_a_notebook_is_stored_with_small_and_clean_outputs(path):
    """If this fails, run `python tests/refresh_notebooks.py`."""
    notebook = nbformat.read(path, 4)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert {"image/png", "text/html"} <= kinds_of_output(notebook)
    assert path.stat().st_size < 200_000
    for output in outputs(notebook):
        assert output.output_type != "error" and output.get("name") != "stderr"
        texts = [text for kind, text in output.get("data", {}).items() if kind.startswith("text/")]
        assert not PATH_OR_TIME.search(" ".join([output.get("text", ""), *texts]))


@pytest.mark.slow
@each_notebook
def test_a_notebook_runs_and_shows_tables_and_charts(path, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    (folder := tmp_path / "work").mkdir()
    notebook = run(path, folder)
    assert {"image/png", "text/html"} <= kinds_of_output(notebook)
    errors = [output.text for output in outputs(notebook) if output.get("name") == "stderr"]
    assert [text for text in errors if "Warning" in text] == []
    assert not any(folder.iterdir())
