"""Small simulated files, laid out as each public host lays out its own."""

import gzip
import io

import polars as pl
import xlsxwriter

GEO = "https://ftp.ncbi.nlm.nih.gov/geo"


def tsv(columns):
    return pl.DataFrame(columns).write_csv(separator="\t").encode()


def matrix(first, features, samples, values, **labels):
    cells = {name: [row[n] for row in values] for n, name in enumerate(samples)}
    return tsv({first: features, **labels, **cells})


def workbook(columns, sheet="Sheet1"):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        page = book.add_worksheet(sheet)
        for position, (name, cells) in enumerate(columns.items()):
            page.write_column(0, position, [name, *cells])
    return content.getvalue()


def series_matrix(accession, platform, fields, titles=("a", "b"), has_values=True):
    """Two samples. `fields` gives each characteristic's two values."""

    def line(name, cells):
        return "\t".join([name, *(f'"{cell}"' for cell in cells)])

    lines = [
        line("!Series_title", ["A simulated series"]),
        line("!Series_geo_accession", [accession]),
        "",
        line("!Sample_title", titles),
        line("!Sample_geo_accession", ["GSM11", "GSM12"]),
        *(
            line("!Sample_characteristics_ch1", [f"{key}: {value}" for value in values])
            for key, values in fields.items()
        ),
        line("!Sample_platform_id", [platform] * 2),
        "!series_matrix_table_begin",
        line('"ID_REF"', ["GSM11", "GSM12"]),
        *(['"p1"\t9\t9', '"p2"\t4\t1', '"p3"\t6\t2', '"p4"\t8\t8'] if has_values else []),
        "!series_matrix_table_end\n",
    ]
    return gzip.compress("\n".join(lines).encode())


def platform_table(platform, is_curated=True):
    """p2 and p3 are KRT5; p1 is two genes, and p4 none."""
    head = (
        f"^Annotation\n!Annotation_platform = {platform}"
        if is_curated
        else f"^PLATFORM = {platform}"
    )
    column = "Gene symbol" if is_curated else "Symbol"
    rows = f"ID\t{column}\np1\tKRT5///KRT6A\np2\tKRT5\np3\tKRT5\np4\t"
    text = f"{head}\n!platform_table_begin\n{rows}\n!platform_table_end\n".encode()
    return gzip.compress(text) if is_curated else text


def index(*names):
    links = "".join(f'<a href="{name}">{name}</a>\n' for name in names)
    return f"<html><body><pre>{links}</pre></body></html>".encode()
