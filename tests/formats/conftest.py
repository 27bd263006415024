import gzip

import pytest


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes under a name, gzipped where the name says so."""

    def save(content, name="file.csv"):
        data = content.encode() if isinstance(content, str) else content
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    """Saves sheets, each a list of rows."""

    def save(**sheets):
        import xlsxwriter

        path = tmp_path / "book.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "d-mmm"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for line, row in enumerate(rows):
                    sheet.write_row(line, 0, row)
        return path

    return save


@pytest.fixture
def tiny_blocks(monkeypatch):
    """Puts a block's edge after nearly every row."""
    monkeypatch.setattr("vesica_etl.formats.blocks.BLOCK_CHARACTERS", 7)
    monkeypatch.setattr("vesica_etl.formats.grid._HEAD_LINES", 1)
