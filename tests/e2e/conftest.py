# SPDX-License-Identifier: GPL-2.0-only
"""Gives tests a booted virtual Xeon, shared by all that ask for the same: docs/contributing/testing.md."""

import pytest

import kernels
from session import Boot, Guest, GuestError


class Guests:
    """The one guest that a worker keeps alive."""

    def __init__(self):
        self.current = None
        self.clean = True

    def get(self, boot):
        if not (self.current and self.current.alive and self.current.boot == boot):
            self.close()
            self.current = Guest(boot)
        self.clean = False
        return self.current

    def reset(self):
        if self.current and self.current.alive and not self.clean:
            self.clean = True
            self.current.reset()

    def close(self):
        if self.current:
            self.current.close()
        self.current = None


GUESTS = Guests()


def pytest_addoption(parser):
    parser.addoption("--kernel", choices=kernels.ALL,
                     help="run only the tests that boot a guest, all on this kernel")


def boots(only, *machines, kernel=None, **options):
    """A test that names the debug kernel needs it, and runs only when that is asked for."""
    if kernel == kernels.DEBUG:
        names = [kernel] if only == kernel else []
    else:
        names = [only or kernel] if only or kernel else kernels.STOCK
    return [Boot(str(machine), name, **options) for machine in machines for name in names]


def boot_of(item):
    boot = item.callspec.params.get("guest") if hasattr(item, "callspec") else None
    return boot if isinstance(boot, Boot) else None


def pytest_generate_tests(metafunc):
    if "guest" not in metafunc.fixturenames:
        return
    # A test's own markers replace its module's.
    markers = ([marker for marker in metafunc.definition.own_markers if marker.name == "guest"]
               or list(metafunc.definition.iter_markers("guest")))
    if not markers:
        raise pytest.UsageError(f"{metafunc.definition.nodeid} needs @pytest.mark.guest(MACHINE)")
    only = metafunc.config.getoption("kernel")
    wanted = [boot for marker in markers for boot in boots(only, *marker.args, **marker.kwargs)]
    metafunc.parametrize("guest", [
        pytest.param(boot, id=str(boot), marks=pytest.mark.xdist_group(str(boot)))
        for boot in dict.fromkeys(wanted)], indirect=True)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Tests of one guest are neighbours. The longest runs go first, so the workers end together."""
    groups = {}
    for item in items:
        groups.setdefault(boot_of(item), []).append(item)
    without_guest = groups.pop(None, [])
    if config.getoption("kernel"):
        without_guest = []
    items[:] = sum(sorted(groups.values(), key=len, reverse=True), []) + without_guest


def pytest_runtest_setup(item):
    excuse = item.get_closest_marker("not_on_debug_kernel")
    if excuse and item.config.getoption("kernel") == kernels.DEBUG:
        pytest.skip(*excuse.args)
    # An idle guest in virtual time keeps a core busy.
    if not boot_of(item):
        GUESTS.close()


@pytest.hookimpl(hookwrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    """The debug kernel is too slow for some figures. What it complains of still fails the test."""
    error = ((yield).excinfo or [None, None])[1]
    if (isinstance(error, Exception) and not isinstance(error, GuestError)
            and pyfuncitem.get_closest_marker("needs_speed")
            and pyfuncitem.config.getoption("kernel") == kernels.DEBUG):
        GUESTS.reset()
        pytest.xfail(f"too slow here: {error}".splitlines()[0])


@pytest.hookimpl(trylast=True)
def pytest_runtest_call():
    """Runs after a test that passed, so that an illegal access still fails that test."""
    GUESTS.reset()


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(nextitem):
    """A scan is slow, so it follows the last of the tests that share a guest."""
    guest = GUESTS.current
    if guest and guest.alive and guest.boot.kernel == kernels.DEBUG and not (
            nextitem and boot_of(nextitem) == guest.boot):
        leaks = guest.leaks()
        assert not leaks, f"this test, or one before it on {guest.boot}, leaked:\n{leaks}"


def pytest_sessionfinish():
    GUESTS.close()


@pytest.fixture
def guest(request):
    yield GUESTS.get(request.param)
    try:
        GUESTS.reset()
    except GuestError as error:
        print(error)  # the test has failed already, and this goes into its report
