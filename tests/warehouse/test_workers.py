import pickle
import threading

import pytest

from vesica import workers
from vesica.errors import VesicaError
from vesica.on_demand import NotReadError, OnDemand


def test_tasks_come_back_in_order_and_start_no_workers_of_their_own():
    together = threading.Barrier(3, timeout=30)

    def task(number):
        together.wait()
        return number, workers.threads()

    with workers.using(jobs=3):
        assert workers.spread(task, zip(range(6)), "") == [(number, 1) for number in range(6)]
        assert workers.threads() == 3


def test_a_task_that_needs_unread_data_is_handed_back():
    letters = OnDemand("ab", str.upper)
    assert letters["a"] == "A"
    sent = pickle.loads(pickle.dumps(letters))
    assert isinstance(workers.run_task(sent.get, ("b",)), NotReadError)
    with workers.using(jobs=2):
        assert workers.spread(letters.get, zip("ab"), "", on_threads=False) == ["A", "B"]


@pytest.mark.parametrize("choice", [{"jobs": -1}, {"scheduler": "tcp://127.0.0.1:port"}])
def test_a_bad_choice_is_refused(choice):
    with pytest.raises(VesicaError, match=f"--{next(iter(choice))}"), workers.using(**choice):
        pass
