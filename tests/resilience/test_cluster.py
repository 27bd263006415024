"""A real Dask scheduler on loopback, with workers that are processes of their own."""

import os
import signal

import pytest
from distributed import Client, LocalCluster

import vesica
from tests.resilience.lab import wait_for
from vesica import workers

pytestmark = pytest.mark.slow

STEPS = ("cox-filter --genes all --max-p 0.2", "lasso --genes prognostic --folds 3")
HONEST = ("run", "honest", "--cohort", "lab", "--step", STEPS[0], "--step", STEPS[1])


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as it:
        yield it


def tasks_done(client):
    """By worker."""
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_a_worker_killed_half_way_changes_no_number(lab, client):
    lab.vesica(*HONEST, "--jobs", 1)
    pids = client.run(os.getpid)
    command = lab.start(*HONEST, "--scheduler", client.scheduler.address)
    wait_for(lambda: command.poll() is not None or sum(tasks_done(client).values()) >= 12)
    done = tasks_done(client)
    os.kill(pids[max(done, key=done.get)], signal.SIGKILL)
    lab.finish(command)
    assert 12 <= sum(done.values()) < 35
    query = """select json_agg(to_jsonb(fits) - 'run_id' order by row_number)
        from history.honest_fits as fits group by run_id"""
    [serial], [spread] = lab.rows(query)
    assert serial == spread and len({fit["c_index"] for fit in serial}) > 10


@pytest.mark.parametrize(
    ("analysis", "options"),
    [
        ("lasso", {"genes": "all", "repeats": 60, "folds": 3}),
        ("nmf", {"genes": "all", "runs": 2}),
        ("consensus-clusters", {"resamples": 250, "algorithm": "k-means", "min_sd": 0}),
        ("subtype-classifier", {"groups": "status", "folds": 2, "repeats": 1}),
        ("multiomics-clusters", {"hidden": [8], "folds": 2, "seeds": 1, "epochs": 1}),
    ],
)
def test_each_resampling_analysis_gives_the_serial_numbers(lab, client, analysis, options):
    client.wait_for_workers(2)
    before, results = sum(tasks_done(client).values()), []
    with vesica.connect(lab.server.url()) as warehouse:
        for choice in ({"jobs": 1}, {"jobs": 2}, {"scheduler": client.scheduler.address}):
            with workers.using(**choice):
                tables = warehouse.run(analysis, "lab", **options).tables
            results.append([rows.drop("run_id").write_csv() for rows in tables.values()])
    assert results[0] == results[1] == results[2]
    assert sum(tasks_done(client).values()) > before + 2
