from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


def test_the_notebooks_are_stored_without_outputs():
    """Stored figures would go stale with the next change to the rules."""
    cells = [cell for path in NOTEBOOKS for cell in nbformat.read(path, 4).cells]
    assert len(NOTEBOOKS) >= 4 and not any(cell.get("outputs") for cell in cells)


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_tables_and_charts(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    (folder := tmp_path / "work").mkdir()
    notebook = NotebookClient(nbformat.read(path, 4), timeout=300).execute(cwd=folder)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert {"image/png", "text/html"} <= {kind for output in outputs for kind in output.get("data", ())}
    assert [output.text for output in outputs if output.get("name") == "stderr" and "Warning" in output.text] == []
    assert not any(folder.iterdir())
