"""Turns dashboard.yml into the files of a Superset export."""

import uuid
from pathlib import Path
from typing import Any

import yaml

Config = dict[str, Any]

SLUG = "vesica"


def identifier(kind: str, name: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"vesica:{kind}/{name}"))


def files(database_url: str) -> dict[str, str]:
    design = yaml.safe_load(Path(__file__).with_name("dashboard.yml").read_text(encoding="utf-8"))
    charts = [chart for row in design["rows"] for chart in row]
    for number, chart in enumerate(charts, start=1):
        chart["id"] = number
    configs = {
        ("databases", SLUG): {
            "database_name": SLUG,
            "sqlalchemy_uri": database_url,
            "expose_in_sqllab": True,
            "allow_csv_upload": False,
            "extra": {},
        },
        **{
            ("datasets", name): _dataset("marts", name, sql)
            for name, sql in design["datasets"].items()
        },
        **{("datasets", view): _dataset(*view.split(".")) for view in design["views"]},
        **{("charts", chart["title"]): _chart(chart) for chart in charts},
        ("dashboards", SLUG): {
            "dashboard_title": SLUG,
            "slug": SLUG,
            "published": True,
            "position": _layout(design["rows"]),
            "metadata": {
                "cross_filters_enabled": False,
                "filter_bar_orientation": "HORIZONTAL",
                "native_filter_configuration": [_filter(f, charts) for f in design["filters"]],
            },
        },
    }
    return {"metadata.yaml": "version: 1.0.0\ntype: assets\n"} | {
        f"{kind}/{name}.yaml": yaml.safe_dump(
            {**config, "uuid": identifier(kind, name), "version": "1.0.0"}
        )
        for (kind, name), config in configs.items()
    }


def _dataset(schema: str, name: str, sql: str | None = None) -> Config:
    database = identifier("databases", SLUG)
    return {"table_name": name, "schema": schema, "sql": sql, "database_uuid": database}


def _chart(chart: Config) -> Config:
    return {
        "slice_name": chart["title"],
        "viz_type": chart["params"]["viz_type"],
        "params": chart["params"],
        "dataset_uuid": identifier("datasets", chart["dataset"]),
    }


def _layout(rows: list[list[Config]]) -> Config:
    layout: Config = {"DASHBOARD_VERSION_KEY": "v2"}

    def add(key: str, parents: list[str], **meta: Any) -> None:
        kind = key.replace("_", "-").partition("-")[0]
        layout[key] = {"id": key, "type": kind, "parents": parents, "children": [], "meta": meta}
        if parents:
            layout[parents[-1]]["children"].append(key)

    add("ROOT_ID", [])
    add("GRID_ID", ["ROOT_ID"])
    for number, row in enumerate(rows):
        add(f"ROW-{number}", ["ROOT_ID", "GRID_ID"], background="BACKGROUND_TRANSPARENT")
        for chart in row:
            add(
                f"CHART-{chart['id']}",
                ["ROOT_ID", "GRID_ID", f"ROW-{number}"],
                chartId=chart["id"],
                uuid=identifier("charts", chart["title"]),
                width=chart["width"],
                height=chart["height"],
            )
    return layout


def _filter(design: Config, charts: list[Config]) -> Config:
    takes_one = design.get("one", False)
    dataset = identifier("datasets", design["dataset"])
    return {
        "id": f"NATIVE_FILTER-{design['column']}",
        "name": design["title"],
        "type": "NATIVE_FILTER",
        "filterType": "filter_select",
        "targets": [{"datasetUuid": dataset, "column": {"name": design["column"]}}],
        "controlValues": {
            "multiSelect": not takes_one,
            "enableEmptyFilter": takes_one,
            "defaultToFirstItem": takes_one,
            "creatable": False,
        },
        "requiredFirst": takes_one,
        "defaultDataMask": {"extraFormData": {}, "filterState": {}, "ownState": {}},
        "cascadeParentIds": [],
        "scope": {
            "rootPath": ["ROOT_ID"],
            "excluded": [chart["id"] for chart in charts if chart["title"] not in design["charts"]],
        },
    }
