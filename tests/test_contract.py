"""The contract suite on its small sample, for every task."""

import tomllib
from functools import lru_cache
from pathlib import Path

import pytest

import reasoning_core as rc
from reasoning_core.contract.suite import CHECKS
from reasoning_core.contract.trial import QUICK, Trial
from reasoning_core.registry import get_task

EXPECTED_FAILURES = tomllib.loads(Path(__file__).with_name("expected_failures.toml").read_text())


@lru_cache(maxsize=1)
def trial_of(task):
    return Trial(get_task(task), QUICK)


def failures(trial, check):
    return [finding.text for finding in CHECKS[check](trial) if not finding.passed]


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("task", rc.list_tasks())
def test_the_contract_holds(task, check, request):
    if check in EXPECTED_FAILURES.get(task, ()):
        request.applymarker(pytest.mark.xfail(strict=True, reason="see expected_failures.toml"))
    assert failures(trial_of(task), check) == []
