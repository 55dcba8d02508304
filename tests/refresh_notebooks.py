"""Runs the notebooks and stores their outputs in them: `python tests/refresh_notebooks.py`."""

import base64
import io
import os
import re
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
RUNNING_TIME = re.compile(r", simulated in [\d.]+ s")  # A result's summary has it, and it differs in every run.


def run(path, folder):
    """The notebook with the outputs that it gives when run in `folder`."""
    environment = dict(os.environ)
    environment.pop("MPLBACKEND", None)  # Any other backend keeps the charts out of the notebook.
    client = NotebookClient(nbformat.read(path, 4), timeout=300, record_timing=False, coalesce_streams=True)
    return client.execute(cwd=folder, env=environment)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def with_palette(png):
    """A chart in base64, in 256 colours, which look the same and take less space."""
    image = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")
    file = io.BytesIO()
    image.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(file, "PNG", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def refresh(path):
    with tempfile.TemporaryDirectory() as folder:
        notebook = run(path, folder)
    notebook.metadata.language_info = {"name": "python"}  # Without this machine's version.
    for output in outputs(notebook):
        data = output.get("data", {})
        if "image/png" in data:
            data["image/png"] = with_palette(data["image/png"])
        if "text/html" in data:
            data["text/html"] = RUNNING_TIME.sub("", data["text/html"])
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for path in NOTEBOOKS:
        refresh(path)
        print("Refreshed", path.name)
