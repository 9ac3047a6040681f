"""The settings of the search."""

from core.options import Options


class SearchOptions(Options):
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    """An ONNX model on the Hugging Face hub, or a folder that holds one. Empty means words only."""
    multilingual_model: bool = False
    """Whether that model knows languages besides English. If not, they are searched by word."""
    authoritative: list[str] = []  # noqa: RUF012
    """Folders whose documents rank above others that match as well, such as ["policies"]."""
    archived: list[str] = []  # noqa: RUF012
    """Folders whose documents rank below current ones and are labelled as archived."""
