from vesica.report.selection import Selection

QUICK = ["--learner", "ridge", "--repeats", 1, "--folds", 3, "--most-variable", 200]
SEARCH = ["discover", "--cohort", "demo-tcga", *QUICK]


def test_a_model_is_found_held_out_validated_and_exported(cli, demo_warehouse, tmp_path):
    for use in (1, 2):
        said = cli(*SEARCH, "--max-genes", 10, "--holdout", "demo-geo-a").output
        assert "Found a model" in said and f"This is use {use} of demo-geo-a" in said
    held_out = demo_warehouse.query("select c_index from discovery_holdouts").item()
    path = tmp_path / "copy.json"
    assert cli("signature", "export", "discovered", "--output", path).exit_code == 0
    assert cli("signature", "import", path, "--name", "copy").exit_code == 0
    assert cli("validate", "copy", "--cohort", "demo-geo-a", "--endpoint", "os").exit_code == 0
    validated = demo_warehouse.query("select * from validation where metric = 'c_index'")
    assert validated["role", "estimate"].rows() == [("external", held_out)]
    report = demo_warehouse.report(tmp_path / "r.html", Selection(analyses=["discover"]))
    assert report.problems == [] and report.figures


def test_mistakes_are_refused_before_the_search(cli, demo_warehouse):
    assert "shares patients" in cli(*SEARCH, "--holdout", "demo-tcga").output
    assert "no learner 'rigde'" in cli(*SEARCH, "--learner", "rigde").output
    assert "published signature" in cli(*SEARCH, "--name", "pyroptosis-6").output
    assert demo_warehouse.query("select from core.models").is_empty()
