"""The examples in the statistics' docstrings."""

import doctest

import pytest

from brier_report import results
from brier_report.stats import logistic, student, tails, uncertainty

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("module", [results, logistic, student, tails, uncertainty], ids=lambda module: module.__name__)
def test_the_examples_give_what_they_show(module):
    failed, attempted = doctest.testmod(module)
    assert attempted
    assert not failed
