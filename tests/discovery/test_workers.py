import pytest

from vesica import workers
from vesica_plugins.analyses.discover import discover

pytestmark = pytest.mark.slow


def test_processes_and_a_cluster_give_the_serial_numbers(simulate):
    from distributed import Client, LocalCluster

    options = {"learner": ["ridge", "forest"], "repeats": 1, "folds": 3, "most_variable": 10}
    local, results = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}, []
    with LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster, Client(cluster) as it:
        for choice in ({"jobs": 1}, {"jobs": 2}, {"scheduler": cluster.scheduler_address}):
            with workers.using(**choice):
                tables = discover([simulate()], **options, shuffles=1).tables
            results.append([rows.write_csv() for rows in tables.values()])
        assert sum(it.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 2
    assert results[0] == results[1] == results[2]
