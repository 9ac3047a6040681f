"""Reads a Jupyter notebook: its text, its code, and what the code printed."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from core.library.readers.common import elements
from core.library.readers.common.decoding import NOISE, decode
from core.library.readers.html import html_blocks
from core.library.readers.markdown import markdown_blocks
from core.library.reading import Block, Paragraph, Reading, ReadingOptions


def read_notebook(path: Path, options: ReadingOptions) -> Reading:
    # `nbformat.reads` would also validate it, and a notebook with a stray field still reads well.
    notebook = nbformat.convert(nbformat.reader.reads(decode(path.read_bytes(), options)), 4)
    blocks: list[Block] = []
    for cell in notebook.cells:
        source = cell.get("source", "")
        blocks += markdown_blocks(source) if cell.cell_type == "markdown" else _verbatim(source)
        shown = [block for output in cell.get("outputs", ()) for block in _output(output)]
        if shown:
            blocks += [Paragraph("Output:"), *shown]
    return elements.flowing(blocks)


def _output(output: NotebookNode) -> list[Block]:
    """Reads an output in the richest of its forms that has text."""
    if output.output_type == "error":
        return _verbatim(f"{output.ename}: {output.evalue}")
    forms = output.get("data", {})
    return (
        html_blocks(forms.get("text/html", ""))
        or markdown_blocks(forms.get("text/markdown", ""))
        or _verbatim(forms.get("text/plain") or output.get("text", ""))
    )


def _verbatim(text: str) -> list[Block]:
    text = NOISE.sub("", text).rstrip()
    return [Paragraph(text)] if text else []
