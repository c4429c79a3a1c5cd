"""The ways in which `rc.pack` deals problems to sequences."""

import pytest
from hypothesis import given, strategies

from reasoning_core.hf.packing import best_fit, fewest_bins, least_slack


@pytest.mark.parametrize("deal", [best_fit, least_slack, fewest_bins])
@given(sizes=strategies.lists(strategies.integers(1, 40)))
def test_each_item_is_in_one_bin_and_no_bin_overflows(deal, sizes):
    bins = deal(sizes, 40)
    assert sorted(item for members in bins for item in members) == list(range(len(sizes)))
    assert all(0 < sum(sizes[item] for item in members) <= 40 for members in bins)


def test_items_that_are_alike_leave_no_gap():
    sizes = [4, 4, 3, 3, 3, 3]
    assert len(best_fit(sizes, 10)) == 3
    assert fewest_bins(sizes, 10) == [[1, 5, 4], [0, 3, 2]]
