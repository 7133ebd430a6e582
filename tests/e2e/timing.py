# SPDX-License-Identifier: GPL-2.0-only
"""Lets a test say which of its assertions are bounds on time.

The debug kernel is several times slower than a stock one, so it may miss such a bound although
nothing is wrong. conftest.py provides a TimingBound as the fixture `timing_bound`.
"""

from pytest import approx

from session import GuestError

# The most that the debug kernel's slow commands may add to, or take from, a scripted duration.
SLOW_COMMANDS_S = 0.3


class TimingBound:
    """A context manager for assertions that hold only on a kernel of ordinary speed.

    On a stock kernel it changes nothing. On the debug kernel, an assertion that fails inside it is
    noted and the test goes on, to be reported as xfailed if all the rest passes. Any other
    exception, a failed command included, still fails the test. Keep counts of bytes outside it.
    """

    def __init__(self, kernel_is_slow=False):
        self.kernel_is_slow = kernel_is_slow
        self.missed = []

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        excused = (self.kernel_is_slow and isinstance(error, AssertionError)
                   and not isinstance(error, GuestError))
        if excused:
            self.missed.append(f"line {traceback.tb_lineno}: {error}".splitlines()[0])
        return excused

    def check_amount(self, amount, rate, seconds, rel=0.01):
        """Checks what a steady rate added up to over a scripted time, such as that of `sleep 3`.

        Slow commands change that time by up to SLOW_COMMANDS_S. No larger error is excused.
        """
        assert amount == approx(rate * seconds, rel=rel, abs=rate * SLOW_COMMANDS_S)
        with self:
            assert amount == approx(rate * seconds, rel=rel)
