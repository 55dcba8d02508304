"""The limit on the threads of NumPy's linear algebra."""

import numpy as np
from threadpoolctl import threadpool_limits

from petbalance.reports.common import blas, controls


def thread_counts():
    return {library["num_threads"] for library in blas._libraries().info()}


def test_it_lasts_until_the_last_user_leaves_in_whatever_order():
    with threadpool_limits(2):
        before = thread_counts()
        first, second = blas.one_thread(), blas.one_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert thread_counts() <= {1}
        second.__exit__(None, None, None)
        assert thread_counts() == before


def test_the_controlled_estimator_fits_under_it(monkeypatch):
    seen = []
    monkeypatch.setattr(controls, "_controlled_block", lambda values, _: seen.append(thread_counts()) or values)
    with threadpool_limits(2):
        controls.controlled(np.zeros(128), np.zeros((1, 128)))
    assert [counts - {1} for counts in seen] == [set()]
