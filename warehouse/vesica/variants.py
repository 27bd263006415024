"""A variant labels a result that is not the plain one. Labels add up, and follow the result."""

_SEPARATOR = "; "
_WHERE = "where "


def parts(variant: str) -> list[str]:
    return [part for part in variant.split(_SEPARATOR) if part]


def combined(*variants: str) -> str:
    return _SEPARATOR.join(sorted({part for variant in variants for part in parts(variant)}))


def of_subset(where: str | None) -> str:
    return _WHERE + " ".join(where.replace(";", ",").split()) if where else ""


def subset_in(variant: str) -> str:
    """The part of a variant that restricts the patients, if any."""
    return combined(*(part for part in parts(variant) if part.startswith(_WHERE)))
