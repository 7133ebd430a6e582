# SPDX-License-Identifier: GPL-2.0-only
"""Gives each test a booted virtual Xeon, which it shares with tests that ask for the same one.

docs/contributing/testing.md describes the markers and fixtures.
"""

import pytest

import kernels
from session import Boot, Guest, GuestError

pytest.register_assert_rewrite("timing")
from timing import TimingBound  # noqa: E402

BUDGET_OPTIONS = "/etc/modprobe.d/pcmon-budget.conf"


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
    if metafunc.definition.get_closest_marker("only_on_its_kernel"):
        only = None
    wanted = [boot for marker in markers for boot in boots(only, *marker.args, **marker.kwargs)]
    cases = [pytest.param(boot, id=str(boot), marks=pytest.mark.xdist_group(str(boot)))
             for boot in dict.fromkeys(wanted)]
    skipped = pytest.param(None, id=kernels.DEBUG, marks=pytest.mark.skip(
        "it needs the debug kernel: run make test-debug"))
    metafunc.parametrize("guest", cases or [skipped], indirect=True)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Groups the tests by guest. The largest groups go first, so that the workers end together."""
    groups = {}
    for item in items:
        groups.setdefault(boot_of(item), []).append(item)
    without_guest = groups.pop(None, [])
    if only := config.getoption("kernel"):
        groups = {boot: group for boot, group in groups.items() if boot.kernel == only}
        without_guest = []
    items[:] = sum(sorted(groups.values(), key=len, reverse=True), []) + without_guest


def pytest_runtest_setup(item):
    excuse = item.get_closest_marker("not_on_debug_kernel")
    if excuse and item.config.getoption("kernel") == kernels.DEBUG:
        pytest.skip(*excuse.args)
    # An idle guest in virtual time keeps a core busy.
    if not boot_of(item):
        GUESTS.close()


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item):
    """Runs after a test that passed, so that an illegal access still fails that test."""
    GUESTS.reset()
    bound = getattr(item, "funcargs", {}).get("timing_bound")
    if bound and bound.missed:
        pytest.xfail(f"the debug kernel missed a timing bound at {bound.missed[0]}")


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(nextitem):
    """Scans for leaks on the debug kernel. That is slow, so only after a guest's last test."""
    guest = GUESTS.current
    if guest and guest.alive and guest.boot.kernel == kernels.DEBUG and not (
            nextitem and boot_of(nextitem) == guest.boot):
        leaks = guest.leaks()
        assert not leaks, f"this test, or one before it on {guest.boot}, leaked:\n{leaks}"


def pytest_sessionfinish():
    GUESTS.close()


@pytest.fixture
def guest(request):
    booted = GUESTS.get(request.param)
    raise_budget = (booted.boot.kernel == kernels.DEBUG
                    and request.node.get_closest_marker("debug_budget"))
    if raise_budget:
        booted.put(BUDGET_OPTIONS, "options pcmon budget_percent=50\n")
    yield booted
    try:
        if raise_budget and booted.alive:
            booted.run(f"rm {BUDGET_OPTIONS}")
        GUESTS.reset()
    except GuestError as error:
        print(error)  # the test has failed already, and this goes into its report


@pytest.fixture
def timing_bound(guest):
    return TimingBound(kernel_is_slow=guest.boot.kernel == kernels.DEBUG)
