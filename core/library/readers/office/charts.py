"""Spells out a chart's figures. office-oxide lists them as they are stored, and closes any gap."""

import datetime
import re

from lxml import etree

from core.library.readers.grids.cell_formats import LITERAL, shown

CHART = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
MAX_POINTS = 100_000


def spell_out(chart: etree._Element) -> None:
    """Rewrites each point of a chart as it is shown, with `n/a` for a missing one."""
    from_1904 = any(flag.get("val", "1") in ("1", "true") for flag in chart.iter("{*}date1904"))
    epoch = datetime.date(1904, 1, 1) if from_1904 else datetime.date(1899, 12, 30)
    for series in list(chart.iter(f"{CHART}numCache", f"{CHART}strCache")):
        code = series.findtext("{*}formatCode", "")
        texts = {int(p.get("idx", 0)): p.findtext("{*}v") for p in series.iterfind("{*}pt")}
        etree.strip_elements(series, "{*}pt")
        for index in range(min(max(texts, default=-1) + 1, MAX_POINTS)):
            point = etree.SubElement(series, f"{CHART}pt", idx=str(index))
            etree.SubElement(point, f"{CHART}v").text = _seen(texts.get(index), code, epoch)


def _seen(text: str | None, code: str, epoch: datetime.date) -> str:
    if not text or not code:
        return text or "n/a"
    try:
        if re.search("[dy]|mmm", LITERAL.sub("", code).lower()):
            return str(epoch + datetime.timedelta(float(text)))
        return shown(float(text), code if re.search("[0#]", code) else "")
    except (ValueError, ArithmeticError):
        return text
