import threading
import time

import pytest

from evaluator.threads import map_on_threads_if_slow


def test_what_follows_a_slow_item_goes_to_threads_and_keeps_its_order():
    def work(item):
        time.sleep(0.02 if item == 2 else 0)
        return item, threading.current_thread()

    items, threads = zip(*map_on_threads_if_slow(work, range(40)), strict=True)
    assert items == tuple(range(40))
    assert threads[0] is threading.current_thread()
    assert threading.current_thread() not in threads[3:]


def test_an_error_on_a_thread_is_raised():
    with pytest.raises(ZeroDivisionError):
        map_on_threads_if_slow(lambda item: time.sleep(0.01) or 1 / item, [2, 1, 0])
