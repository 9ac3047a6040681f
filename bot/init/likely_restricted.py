"""Points out the folders that teams often restrict.

No model may be asked before the operator has decided, so these are hints from names and file
permissions. They decide nothing.
"""

import os
import re
import stat
import unicodedata
from itertools import islice
from pathlib import Path

TELLING_ANYWHERE = {
    *("payroll", "payslip", "payslips", "salary", "salaries", "compensation", "appraisals"),
    *("disciplinary", "confidential", "gehalt", "gehalter", "lohn", "vertraulich", "paie"),
    *("salaires", "confidentiel", "nominas", "salarios", "confidencial", "stipendi", "salaris"),
}
TELLING_AT_THE_TOP = TELLING_ANYWHERE | {
    *("hr", "human", "people", "personnel", "employees", "hiring", "recruiting", "recruitment"),
    *("candidates", "pay", "finance", "finances", "financial", "financials", "accounting", "tax"),
    *("legal", "contracts", "board", "exec", "executive", "leadership", "management", "investors"),
    *("private", "personal", "restricted", "secret", "secrets", "medical", "patients"),
    *("finanzen", "buchhaltung", "recht", "vertrage", "vorstand", "rh", "comptabilite"),
    *("juridique", "direction", "rrhh", "finanzas", "contabilidad", "contratos", "personeel"),
}
MOST_FOLDERS = 200
"""How many of a folder's subfolders are looked into."""
READ_BY_OTHERS = stat.S_IRGRP | stat.S_IROTH


def why_likely(name: str, folder: Path | None, shared_folder: Path) -> str:
    """Say why a top-level folder may want restricting, or return an empty string."""
    if _words(name) & TELLING_AT_THE_TOP:
        return "by its name"
    if folder is None or not folder.is_dir():
        return ""
    if shared_folder.stat().st_mode & ~folder.stat().st_mode & READ_BY_OTHERS:
        return "fewer accounts may read it than the rest"
    for _, folders, files in islice(os.walk(folder), MOST_FOLDERS):
        for inner in sorted([*folders, *files]):
            if _words(inner) & TELLING_ANYWHERE:
                return f"it holds {inner}"
    return ""


def _words(name: str) -> set[str]:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return set(re.findall(r"[^\W\d_]+", unaccented.casefold()))
