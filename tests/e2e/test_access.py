# SPDX-License-Identifier: GPL-2.0-only
"""Who may read, and that reading allows nothing more."""

import pytest

from traffic import AS_USER, samples

pytestmark = pytest.mark.guest("skx-1s", virtual_time=True)

PARAMETER = "/sys/module/pcmon/parameters/reader_group"
READERS = 4242
MEMBER = f"setpriv --reuid user --regid user --groups {READERS}"
PERFMON = f"{AS_USER} --inh-caps +perfmon --ambient-caps +perfmon"
WATCH = "pcmctl watch pcie --format json --interval 10ms --count 1"


def assert_denied(guest, command, needs):
    guest.run("xeonsim accesses")
    status, output, errors = guest.run(command, check=False)
    assert (status, output) == (1, "") and "permission denied" in errors and needs in errors, errors
    assert guest.run("xeonsim accesses").stdout.split()[1] == "0"


def test_neither_a_user_nor_root_of_a_user_namespace_may_read(guest):
    """In its namespace, the user's own group has the id 0."""
    guest.run("modprobe pcmon reader_group=0")
    for who in AS_USER, f"{AS_USER} unshare -r":
        for command in WATCH, "pcmctl status", "pcmctl reset":
            assert_denied(guest, f"{who} {command}", "CAP_PERFMON")


def test_an_administrator_can_allow_one_group_and_take_that_back(guest):
    guest.run("modprobe pcmon")
    assert_denied(guest, f"{MEMBER} {WATCH}", "CAP_PERFMON")
    guest.run(f"! {MEMBER} sh -c 'echo {READERS} >{PARAMETER}'; echo {READERS} >{PARAMETER}")
    for who in MEMBER, f"setpriv --reuid user --regid {READERS} --clear-groups":
        assert samples(guest.run(f"{who} {WATCH}; {who} pcmctl status >/dev/null").stdout)
    assert_denied(guest, f"{AS_USER} {WATCH}", "CAP_PERFMON")
    guest.run(f"""for bad in -2 4294967295 staff; do
        if echo $bad >{PARAMETER}; then exit 1; fi; done; echo -1 >{PARAMETER}""")
    assert_denied(guest, f"{MEMBER} {WATCH}", "CAP_PERFMON")


@pytest.mark.parametrize("reader", [MEMBER, PERFMON], ids=["group", "capability"])
def test_reading_allows_no_raw_event_fast_energy_or_reset(guest, reader):
    guest.run(f"modprobe pcmon reader_group={READERS}")
    for command in "raw -e iio/event=1/ -n 1", "watch power -i 10ms -n 1", "reset":
        assert_denied(guest, f"{reader} pcmctl {command}", "CAP_SYS_ADMIN")
