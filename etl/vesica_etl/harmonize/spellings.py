"""How sources spell each clinical field. A reader gives the vocabulary's word, or None."""

import re
from collections.abc import Callable

from vesica.vocabulary import CLINICAL_LEVELS, TREATMENTS
from vesica.words import NO, YES

Reader = Callable[[str], str | None]

# Columns that are taken as a field without being declared, besides the field's own name.
COLUMN_NAMES = {
    "patient": ("patient id", "case id", "subject id"),
    "tissue": ("sample type", "tissue type"),
    "age": (
        *("age years", "age at diagnosis", "diagnosis age"),
        *("age at surgery", "age at cystectomy"),
    ),
    "sex": ("gender",),
    "stage": (
        *("ajcc stage", "pathologic stage", "tumor stage", "tumour stage", "tnm", "tnm stage"),
        *("ajcc pathologic stage", "ajcc pathologic tumor stage"),
        "neoplasm disease stage american joint committee on cancer code",
        *("pathological stage", "path stage", "ptnm"),
    ),
    "t_stage": (
        *("pt", "pt stage", "t category"),
        *("pathologic t", "path t stage", "pathological t stage"),
    ),
    "n_stage": (
        *("pn", "pn stage", "n category"),
        *("pathologic n", "path n stage", "pathological n stage"),
    ),
    "m_stage": (
        *("pm", "pm stage", "m category"),
        *("pathologic m", "path m stage", "pathological m stage"),
    ),
    "grade": ("tumor grade", "tumour grade", "histological grade", "histologic grade"),
    "response": ("best response", "best overall response", "recist"),
    "chemotherapy": ("chemo",),
}
# "Could not be assessed" is a recognised answer, and is stored as NULL.
NOT_ASSESSED = re.compile(r"y?[cp]?[tnmg]x\b.*|ne")
TNM = r"(?i)^([yr]?[cp]?t ?(a|is|x|[0-4])|cis\b)"
NORMAL = (
    r"(adjacent)?normal|healthy|control|benign|adjacent|surrounding"
    r"|(non|para|peri)[- ]?(tumou?r(al|ous)?|cancer(ous)?|carcinoma)|(tumou?r|cancer)[- ]free"
)
# Columns that are taken as the tissue only if they hold both tumours and normal samples.
GROUP_NAMES = (
    *("type", "group", "condition", "class", "status", "sample group", "sample class"),
    *("tissue status", "tumor normal", "tumour normal", "specimen type", "source name"),
)
# Ta and Tis may run on into an N category or a grade (TaN0, TaHG), but not into a word.
T_CATEGORY = re.compile(
    r"(?<![a-z])[yr]?[cp]?t ?((?:a|is)(?![a-z])|(?:a|is)(?=[cp]?n[\dx+]|[hl]?g)|[0-4])"
)


# No gene's symbol has one of these words in it.
CLINICAL_WORDS = frozenset(
    {"os", "pfs", "dss", "dfs", "rfs", "pfi", "dfi", "css", "futime", "fustat", "time", "event"}
    | {"status", "survival", "days", "months", "years", "death", "dead", "censor", "censored"}
    | {"recurrence", "progression", "age", "sex", "gender", "stage", "grade", "batch", "response"}
)


def is_clinical_name(name: str) -> bool:
    """OS.time is, and the gene OS9 is not."""
    return not CLINICAL_WORDS.isdisjoint(re.split(r"[\W_]+", name.casefold()))


def _by_pattern(**patterns: str) -> Reader:
    compiled = {level: re.compile(pattern) for level, pattern in patterns.items()}
    return lambda text: next((lvl for lvl, p in compiled.items() if p.fullmatch(text)), None)


def _saying(words: str) -> str:
    """A pattern for text that has one of these words, and does not deny it."""
    return rf".*(?<!non-)(?<!non )(?<!no )\b({words})\b.*"


_grade = _by_pattern(
    low=r"(low|lg|g1|(grade )?(1|i)|punlmp|lmp)\b.*",
    intermediate=r"(intermediate|g2|(grade )?(2|ii))\b.*",
    high=r"(high|hg|g[34]|(grade )?(3|iii))\b.*",
)


def grade(text: str) -> str | None:
    """G2-3 and G2/HG name two grades, and so none."""
    levels = {_grade(part.strip()) for part in re.split(r"[-–/(,+]|\b(?:to|and)\b", text)}
    return _grade(text) if len(levels - {None}) == 1 else None


def t_stage(text: str) -> str | None:
    """The deepest category of a list such as Ta/Tis. A range such as T2-4 names none."""
    if re.search(r"t(a|\d) ?[-–] ?[cp]?t?\d|[<>≥≤]|\d\+$", text):
        return None
    bare = re.fullmatch(r"(a|is|[0-4])[ab]?", text)
    found = [bare[1]] if bare else T_CATEGORY.findall(text)
    levels = [f"T{category}" for category in found] or (["Tis"] if text == "cis" else [])
    # Carcinoma in situ beside a papillary tumour is concomitant, and the tumour gives the stage.
    order = ("T0", "Tis", "Ta", "T1", "T2", "T3", "T4")
    return max(levels, key=order.index, default=None)


def n_stage(text: str) -> str | None:
    if found := re.fullmatch(r"([0-3])", text) or re.search(r"n ?([0-3+])", text):
        return f"N{found[1]}"
    return {"positive": "N+", "yes": "N+", "negative": "N0", "no": "N0", "n-": "N0"}.get(text)


def m_stage(text: str) -> str | None:
    if found := re.search(r"m ?([01+])", text):
        return "M0" if found[1] == "0" else "M1"
    return "M1" if text in YES else "M0" if text in NO else None


def stage(text: str) -> str | None:
    found = re.fullmatch(r"(?:stage[ _]?)?(iv|i{1,3}|[0-4])(?:[abc]|is)?", text)
    if not found:
        return None
    return CLINICAL_LEVELS["stage"][int(found[1])] if found[1].isdigit() else found[1].upper()


def yes_or_no(text: str) -> str | None:
    return "true" if text in YES else "false" if text in NO | {"none"} else None


READERS: dict[str, Reader] = {
    "sex": _by_pattern(female="f|female|woman|w", male="m|male|man"),
    "stage": stage,
    "t_stage": t_stage,
    "n_stage": n_stage,
    "m_stage": m_stage,
    "grade": grade,
    "setting": _by_pattern(
        nmibc=r"nmi(bc)?|non[- ]?(muscle)?[- ]?invasive.*|superficial",
        mibc=r"mi(bc)?|muscle[- ]?invasive.*",
        metastatic=r"metastatic.*|muc",
    ),
    "response": _by_pattern(
        CR=r"cr|complete (re(sponse|mission)/?)+",
        PR=r"pr|partial (re(sponse|mission)/?)+",
        SD=r"sd|stable( disease)?",
        PD=r"pd|progressive( disease)?|progression",
    ),
    "tissue": _by_pattern(
        normal="n|" + _saying(NORMAL),
        recurrent=_saying("recurrent|recurrence|relapse"),
        metastatic=_saying("metastatic|metastasis"),
        primary="t|(?!.*(node|cell line|organoid|xenograft))"
        + _saying("primary|tumou?r|cancer|carcinoma"),
        other="other",
    ),
    **dict.fromkeys(TREATMENTS, yes_or_no),
}
