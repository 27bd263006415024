"""A real Dask scheduler on loopback, with workers that are processes of their own."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from distributed import Client, LocalCluster

import vesica
from tests.resilience.lab import wait_for, write_cohort
from vesica import cluster, provenance, workers
from vesica.errors import VesicaError
from vesica_plugins.methods import cibersort, gsea
from vesica_plugins.methods.survival import random_signatures
from vesica_plugins.methods.survival.risk_sets import RiskSets

pytestmark = pytest.mark.slow

STEPS = ("cox-filter --genes all --max-p 0.2", "lasso --genes prognostic --folds 3")
HONEST = ("run", "honest", "--cohort", "lab", "--step", STEPS[0], "--step", STEPS[1])


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as made, Client(made) as it:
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
    with vesica.connect(lab.server.url()) as warehouse:

        def results():
            tables = warehouse.run(analysis, "lab", **options).tables
            return [rows.drop("run_id").write_csv() for rows in tables.values()]

        check_the_same_anywhere(client, results)


def check_the_same_anywhere(client, compute):
    client.wait_for_workers(2)
    before, results = sum(tasks_done(client).values()), []
    for choice in ({"jobs": 1}, {"jobs": 2}, {"scheduler": client.scheduler.address}):
        with workers.using(**choice):
            results.append(compute())
    assert results[0] == results[1] == results[2]
    assert sum(tasks_done(client).values()) > before + 2


@pytest.mark.parametrize("permute", ["samples", "genes"])
def test_gseas_permutations_are_the_same_anywhere(client, permute):
    values, sets = np.random.default_rng(0).normal(size=(300, 40)), np.arange(90).reshape(3, 30)

    def results():
        found = gsea.gsea(values, np.arange(40) % 2, sets, permutations=170, permute=permute)
        return [*found.nes, *found.p_value, *found.fdr]

    check_the_same_anywhere(client, results)


def test_cibersorts_fits_and_permutations_are_the_same_anywhere(client):
    signature, mixtures = np.split(np.random.default_rng(0).lognormal(size=(50, 75)), [5], axis=1)

    def results():
        fit, random = cibersort.cibersort(signature, mixtures), np.random.default_rng(0)
        p_values = cibersort.permutation_p(signature, mixtures, fit.correlation, 150, random)
        return fit.fractions.tobytes(), p_values.tobytes()

    check_the_same_anywhere(client, results)


def test_many_random_signatures_are_the_same_anywhere(client):
    random = np.random.default_rng(0)
    features = random.normal(size=(50, 60)).astype(np.float32)
    sets = RiskSets.of(random.exponential(size=60), random.random(60) < 0.7)
    chosen = random_signatures.draw_terms(50, 3, 3500, random)
    check_the_same_anywhere(
        client, lambda: random_signatures.fitted_weights(features, chosen, sets).tobytes()
    )


def test_discover_finds_the_same_on_a_cluster(lab, client, tmp_path):
    lab.vesica("load", write_cohort(tmp_path, seed=2, patients=100), "--replace")
    search = ("discover", "--cohort", "lab", "--learner", "ridge", "--folds", 3, "--repeats", 2)
    client.wait_for_workers(2)
    before = sum(tasks_done(client).values())
    lab.vesica(*search, "--shuffles", 1)
    lab.vesica(*search, "--shuffles", 1, "--scheduler", client.scheduler.address)
    assert sum(tasks_done(client).values()) >= before + 9
    query = """select json_agg(to_jsonb(folds) - 'run_id' order by row_number)
        from history.discovery_folds as folds group by run_id"""
    [serial], [spread] = lab.rows(query)
    assert serial == spread and len(serial) >= 6


def test_a_worker_with_other_code_is_refused_even_where_it_lacks_the_function(client, monkeypatch):
    def added_later(number):
        return number

    added_later.__module__, added_later.__qualname__ = gsea.__name__, "added_later"
    monkeypatch.setattr(gsea, "added_later", added_later, raising=False)
    monkeypatch.setattr(provenance, "code_checksums", lambda _: {"code:vesica": "a newer one"})
    on_cluster = workers.using(scheduler=client.scheduler.address)
    with on_cluster, pytest.raises(VesicaError, match="A worker has other code"):
        workers.spread(added_later, zip(range(2)), "")


@pytest.fixture
def lone_scheduler(tmp_path):
    """Its process and its address. It has no worker."""
    file = tmp_path / "scheduler.json"
    local = ["--host=127.0.0.1", "--port=0", "--dashboard-address=127.0.0.1:0"]
    start = [sys.executable, "-m", "dask", "scheduler", *local, f"--scheduler-file={file}"]
    with subprocess.Popen(start, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: file.exists() and file.read_text().endswith("}"))
            yield process, json.loads(file.read_text())["address"]
        finally:
            process.kill()


def test_a_lost_scheduler_is_named_and_nothing_is_stored(lab, lone_scheduler):
    process, address = lone_scheduler
    command = lab.start(*HONEST, "--scheduler", address)
    with Client(address, set_as_default=False) as watcher:
        wait_for(lambda: command.poll() is not None or watcher.who_has())
    process.kill()
    said = lab.finish(command, status=1)
    assert "no worker yet" in said and "scheduler was lost" in said
    assert lab.rows("select status from runs where analysis = 'honest'") == [("failed",)]


def test_a_scheduler_that_is_lost_between_two_jobs_is_named_too(lone_scheduler, monkeypatch):
    process, address = lone_scheduler
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 3)
    with pytest.raises(VesicaError, match="scheduler was lost"), workers.using(scheduler=address):
        process.kill()
        process.wait()
        workers.spread(abs, zip(range(2)), "")
    with pytest.raises(VesicaError, match="No Dask scheduler"), workers.using(scheduler=address):
        pass
