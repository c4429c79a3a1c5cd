import time
from itertools import count, islice

import psutil
import pytest

from reasoning_core.core.parallel import JOBS_AHEAD, ordered_map


def square_first_slowly(number):
    time.sleep(0.2 if number == 0 else 0)
    return number * number


@pytest.mark.parametrize("jobs", [0, 1, 2, 40])
def test_results_come_in_order(jobs):
    assert list(ordered_map(square_first_slowly, range(jobs), 3)) == [number**2 for number in range(jobs)]


def test_endless_jobs_are_drawn_only_as_needed():
    jobs = count()
    assert list(islice(ordered_map(square_first_slowly, jobs, 2), 1)) == [0]
    assert next(jobs) <= 2 * JOBS_AHEAD + 1


def test_a_failure_is_raised_without_waiting_for_other_jobs():
    before = set(psutil.Process().children())
    with pytest.raises(ValueError, match="non-negative"):
        list(ordered_map(time.sleep, [600, -1], 2))
    assert set(psutil.Process().children()) <= before
