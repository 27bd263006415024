"""Where GEO keeps a series' and a platform's files."""

import re

from vesica_etl.descriptor import Download

BASE = "https://ftp.ncbi.nlm.nih.gov/geo"
RECORD = "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi?targ=self&acc={}&form=text&view=full"
SERIES_MATRIX = re.compile(r"(GSE\d+)(?:-(GPL\d+))?_series_matrix\.txt(?:\.gz)?")
PLATFORM_TABLE = re.compile(r"(GPL\d+)\.annot\.gz")


def folder(accession: str) -> str:
    kind = "series" if accession.startswith("GSE") else "platforms"
    return f"{BASE}/{kind}/{accession[:3]}{accession[3:-3]}nnn/{accession}"


def geo_download(name: str) -> Download | None:
    """A file that has one of GEO's own names needs no address in the descriptor."""
    if found := SERIES_MATRIX.fullmatch(name):
        return Download(url=[f"{folder(found[1])}/matrix/{name}"])
    if found := PLATFORM_TABLE.fullmatch(name):
        platform = found[1]
        # Only some platforms have a curated table; every one has its submitter's.
        endings = (".soft*", "_family.soft", ".txt", "-*.txt", "_probe_symbol.*")
        return Download(
            url=[f"{folder(platform)}/annot/{name}", RECORD.format(platform)],
            also=[platform + ending for ending in endings],
        )
    return None
