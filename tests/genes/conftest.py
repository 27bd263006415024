import functools
import http.server
import threading

import numpy as np
import pytest

from vesica.dataset import Measured
from vesica.matrix import Matrix
from vesica_etl import transfer
from vesica_etl.reference.genes import build_catalogue

HGNC_HEADER = (
    "hgnc_id\tsymbol\tname\tlocus_type\tlocation\talias_symbol\tprev_symbol\tentrez_id"
    "\tensembl_gene_id"
)
# symbol, location, aliases, previous symbols, Entrez id. The nth has the invented id ENSG…n.
GENES = [
    ("PLCXD1", "Xp22.33 and Yp11.32", "", "", 55344),
    ("TP53", "17p13.1", "p53|LFS1", "", 7157),
    ("CXCL8", "4q13.3", "NAF|SHARED", "IL8", 3576),
    ("KRT5", "12q13.13", "SHARED|TP53|IL8", "", 3852),
    ("KRT6A", "12q13.13", "", "", 3853),
    ("HLA-DRA", "6p21.32", "", "", 3122),
    ("SEPTIN9", "17q25.3", "", "SEPT9", 10801),
    ("C1orf43", "1q21.3", "", "", 25912),
]


def gene_id(number):
    return f"ENSG{number:011d}"


def hgnc_text():
    rows = [
        f"HGNC:{n}\t{symbol}\tgene {n}\tgene with protein product\t{location}\t"
        f'"{aliases}"\t{previous}\t{entrez}\t{gene_id(n)}'
        for n, (symbol, location, aliases, previous, entrez) in enumerate(GENES, start=1)
    ]
    return "\n".join([HGNC_HEADER, *rows, ""])


def gtf_text():
    """The nth gene's exons overlap, nest and repeat, and cover n × 1,000 bases."""
    loci = [(f"{gene_id(n)}.4", gene[0], "protein_coding") for n, gene in enumerate(GENES, start=1)]
    loci += [
        (f"{gene_id(9)}.1", "AC000001.1", "lincRNA"),
        (f"{gene_id(10)}.1", "RP11-34P13.7", "lncRNA"),
        (f"{gene_id(11)}.1", "Y_RNA", "misc_RNA"),
        (f"{gene_id(12)}.1", "Y_RNA", "misc_RNA"),
        (f"{gene_id(1)}.4_PAR_Y", "PLCXD1", "protein_coding"),
    ]
    lines = ["##description: invented genes", "##format: gtf"]
    for n, (identifier, name, biotype) in enumerate(loci, start=1):
        end = 5000 + n * 1000 - 600
        attributes = f'gene_id "{identifier}"; gene_type "{biotype}"; gene_name "{name}"; level 2;'
        spans = [("gene", 1, end), ("transcript", 1, end), ("exon", 5001, end), ("exon", 301, 600)]
        spans += [("exon", 1, 400), ("exon", 10, 20), ("exon", 1, 400), ("CDS", 700, 900)]
        lines += [f"chr1\tHAVANA\t{k}\t{a}\t{b}\t.\t+\t.\t{attributes}" for k, a, b in spans]
    return "\n".join([*lines, ""])


@pytest.fixture(scope="session")
def gene_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("genes")
    (folder / "hgnc_complete_set.txt").write_text(hgnc_text())
    (folder / "gencode.v36.annotation.gtf").write_text(gtf_text())
    return folder


@pytest.fixture(scope="session")
def catalogue(gene_files):
    return build_catalogue(
        gene_files / "hgnc_complete_set.txt", [gene_files / "gencode.v36.annotation.gtf"]
    )


@pytest.fixture
def measure():
    """A layer from (feature, value, …) rows."""

    def make(scale, rows, annotation=None):
        values = np.array([row[1:] for row in rows], dtype=np.float32)
        samples = [f"S{n}" for n in range(values.shape[1])]
        return Measured(Matrix([row[0] for row in rows], samples, values), scale, annotation)

    return make


class _Host(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        answers = self.server.answers.get(self.path, [(404, {}, b"")])
        status, headers, body = answers.pop(0) if len(answers) > 1 else answers[0]
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class _Mirror(http.server.HTTPServer):
    def serve(self, url, *answers):
        """Each answer is a body, or (status, headers, body). The last one repeats."""
        self.answers["/" + url.partition("://")[2]] = [
            (200, {}, answer) if isinstance(answer, bytes) else answer for answer in answers
        ]


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    """A server on loopback that stands in for every host. Pauses are recorded, not taken."""
    server = _Mirror(("127.0.0.1", 0), _Host)
    server.answers, server.requests, server.pauses = {}, [], []
    threading.Thread(target=functools.partial(server.serve_forever, 0.01), daemon=True).start()
    monkeypatch.setenv("VESICA_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("vesica_etl.download.home", lambda: tmp_path / "home")
    monkeypatch.setattr(transfer, "sleep", server.pauses.append)
    monkeypatch.setattr(transfer, "_unreachable", set())
    yield server
    server.shutdown()
    server.server_close()
