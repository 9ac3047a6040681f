"""Writes Office's equations as one line of text that keeps their brackets and signs."""

import re

from lxml import etree

OPERAND = re.compile(r"\w+(?:\.\d+)?|\([^()]*\)")
"""What needs no brackets around it."""
UNSEEN = ("del", "moveFrom")


def spell_out_equations(root: etree._Element) -> None:
    """Replaces the content of each equation in an XML part with a single run of text."""
    for equation in list(root.iter("{*}oMath")):
        text, math = _joined(equation), etree.QName(equation).namespace
        if next(equation.itersiblings("{*}oMath"), None) is not None and _is_stacked(equation):
            text += "; "
        del equation[:]
        run = etree.SubElement(equation, f"{{{math}}}r")
        etree.SubElement(run, f"{{{math}}}t").text = text


def _is_stacked(equation: etree._Element) -> bool:
    parent = equation.getparent()
    return parent is not None and etree.QName(parent).localname == "oMathPara"


def _joined(node: etree._Element | None) -> str:
    return "" if node is None else "".join(map(_linear, node.iterchildren("{*}*")))


def _linear(node: etree._Element) -> str:
    def part(name: str) -> str:
        return _joined(node.find(f"{{*}}{name}"))

    def scripts(below: str = "sub", above: str = "sup") -> str:
        marked = (("_", part(below)), ("^", part(above)))
        return "".join(f"{mark}({text})" for mark, text in marked if text)

    kind = etree.QName(node).localname
    match kind:
        case "t":
            return node.text or ""
        case "f":
            bar = "¦" if _setting(node, "type", "") == "noBar" else "/"
            return f"({part('num')}){bar}({part('den')})"
        case "d":
            inside = _setting(node, "sepChr", "|").join(map(_joined, node.iterfind("{*}e")))
            return _setting(node, "begChr", "(") + inside + _setting(node, "endChr", ")")
        case "rad":
            degree = part("deg")
            return f" root({degree}, {part('e')})" if degree else f"√({part('e')})"
        case "sSub" | "sSup" | "sSubSup":
            return part("e") + scripts()
        case "sPre":
            return f"{scripts()} {part('e')}"
        case "nary":
            return f"{_setting(node, 'chr', '∫')}{scripts()} {_operand(part('e'))}"
        case "func":
            argument = part("e")
            return part("fName") + (argument if argument.startswith("(") else f"({argument})")
        case "limLow" | "limUpp":
            return part("e") + (scripts(below="lim") if kind == "limLow" else scripts(above="lim"))
    return _arranged(node, kind)


def _arranged(node: etree._Element, kind: str) -> str:
    """Writes accents and arrays, and the content of anything else."""
    match kind:
        case "acc" | "bar":
            mark = _setting(node, "chr", "\u0302") if kind == "acc" else "\u0305"
            return _operand(_joined(node)) + mark
        case "m":
            return f"[{'; '.join(map(_linear, node.iterfind('{*}mr')))}]"
        case "mr" | "eqArr":
            return (", " if kind == "mr" else "; ").join(map(_joined, node.iterfind("{*}e")))
    return "" if kind in UNSEEN else _joined(node)


def _operand(text: str) -> str:
    return text if OPERAND.fullmatch(text) else f"({text})"


def _setting(node: etree._Element, name: str, default: str) -> str:
    """Returns one of a node's properties. Its value may be empty, as for a missing bracket."""
    setting = node.find(f"{{*}}{etree.QName(node).localname}Pr/{{*}}{name}")
    return default if setting is None else str(next(iter(setting.values()), default))
