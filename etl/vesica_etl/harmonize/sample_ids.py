"""One name per sample, however its files spell it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

BARCODE = re.compile(r"TCGA-[A-Z0-9]{2}-[A-Z0-9]{4}(-\d\d[A-Z]?(-[A-Z0-9-]+)?)?")
PATIENT_LENGTH, TUMOUR_LENGTH, VIAL_LENGTH = 12, 15, 16
TISSUE_OF_TYPE = {"01": "primary", "02": "recurrent", "06": "metastatic", "07": "metastatic"}


def barcode(name: str) -> str | None:
    """A TCGA barcode down to the vial, in its proper spelling. None for any other name."""
    proper = re.sub(r"[._]", "-", name.strip().upper())
    return proper[:VIAL_LENGTH] if BARCODE.fullmatch(proper) else None


def barcode_patient(name: str) -> str | None:
    return name[:PATIENT_LENGTH] if BARCODE.fullmatch(name) else None


def barcode_tissue(name: str) -> str | None:
    if not BARCODE.fullmatch(name) or len(name) < TUMOUR_LENGTH:
        return None
    code = name[TUMOUR_LENGTH - 2 : TUMOUR_LENGTH]
    return "normal" if code.startswith("1") else TISSUE_OF_TYPE.get(code, "other")


def _as_r_leaves_it(name: str) -> str:
    """Without case, the kind of punctuation, and the X that R puts before a digit."""
    return re.sub(r"[\W_]+", ".", re.sub(r"^X(?=\d)", "", name.strip()).casefold())


def _as_a_spreadsheet_leaves_it(name: str) -> str:
    """Also without leading zeros, and without the ".0" of a number."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", _as_r_leaves_it(re.sub(r"^(\d+)\.0+$", r"\1", name)))


def match_names(names: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """The known name that each name spells. Looser spellings count only where they are unique."""
    unmatched, free = set(names), set(known)
    matches: dict[str, str] = {}
    for spelling in (str, _as_r_leaves_it, _as_a_spreadsheet_leaves_it):
        candidates = _grouped(free, spelling)
        for key, alike in _grouped(unmatched, spelling).items():
            if len(alike) == 1 and len(candidates[key]) == 1:
                matches[alike[0]] = candidates[key][0]
        unmatched -= matches.keys()
        free -= set(matches.values())
    return matches


def _grouped(names: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in sorted(names):
        groups[key(name)].append(name)
    return groups


def match_samples(names: Sequence[str], known: Iterable[str]) -> dict[str, str]:
    """Each name's sample: a known one if it spells one, else its own, properly spelled."""
    known = set(known)
    barcodes = {name: code for name in names if (code := barcode(name))}
    matches = match_names(set(names) - barcodes.keys(), known)
    vials = _grouped(filter(barcode, known), lambda name: name[:TUMOUR_LENGTH])
    for name, code in barcodes.items():
        # A barcode without its vial stands for the tumour's first vial, and the other way round.
        same_tumour = vials[code[:TUMOUR_LENGTH]] if code not in known else []
        unspecific = [vial for vial in same_tumour if TUMOUR_LENGTH in (len(vial), len(code))]
        matches[name] = unspecific[0] if unspecific else code
    return {name: matches.get(name, name.strip()) for name in names}
