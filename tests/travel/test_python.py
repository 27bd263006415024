import re
from pathlib import Path


def test_the_example_in_the_docs(demo_warehouse, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], made := {})
    assert set(made["concordance"]["role"]) == {"training", "external"}
    assert made["concordance"]["estimate"].min() > 0.5
    assert 0 < made["prediction"].samples["survival_3y"].item() < 1
    assert made["report"].problems == [] and (tmp_path / "report.html").exists()


def test_a_query_gives_pandas(warehouse):
    rows = warehouse.query_pandas("select * from (values ('a', 1.5::float8), (%s, null)) t", ["b"])
    assert rows["column1"].tolist() == ["a", "b"] and rows["column2"].isna().tolist() == [0, 1]
