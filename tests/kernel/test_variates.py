"""test_randomness.py holds each variate to scipy's distribution. These keep that list complete."""

import numpy as np
from scipy import stats

from deskit.kernel.variates import VARIATES
from tests.kernel import test_randomness as laws


def test_every_variate_is_compared_with_scipy():
    tests = laws.test_continuous_variates_follow_scipys_laws, laws.test_discrete_variates_invert_their_laws
    calls = [call for test in tests for call, _law in test.pytestmark[0].args[1]]
    assert {call.partition("(")[0] for call in calls} == set(VARIATES)


def test_empirical_gives_each_gap_between_uneven_values_an_equal_share():
    law = stats.rv_histogram((np.ones(3), [0, 1, 2, 10]), density=False)
    assert stats.kstest(laws.draws("empirical([10, 0, 2, 1])", 3000), law.cdf).pvalue > 0.001
