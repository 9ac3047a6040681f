"""The settings under `[ocr]`."""

from pydantic import Field

from core.options import Options


class OcrOptions(Options):
    enabled: bool = True
    """Read the text of scans and pictures. Also `OCR_ENABLED`."""
    server_url: str = Field(default="", repr=False)
    """Send scanned pages to this server, not the built-in engine. Also `OCR_SERVER_URL`."""
