# SPDX-License-Identifier: GPL-2.0-only
"""What the tests of the perf backend share."""

from traffic import samples

# Linux 6.12 has no rapl driver for Granite Rapids and Sierra Forest.
DRIVERS = """modprobe intel-uncore
    for name in rapl intel-cstate coretemp; do modprobe $name 2>/dev/null || true; done
"""
# Debian's default of 3 refuses CAP_PERFMON.
ALLOW_PERFMON = """echo 2 >/proc/sys/kernel/perf_event_paranoid
    trap 'echo 3 >/proc/sys/kernel/perf_event_paranoid' EXIT
"""


def watch(guest, options, before="", views="pcie", prefix=""):
    """Runs a script, then pcmctl with only Linux's own drivers loaded."""
    found = samples(guest.run(f"{DRIVERS}{before}\n"
                              f"{prefix} pcmctl watch {views} --format json {options}").stdout)
    assert {sample["backend"] for sample in found} == {"perf"}
    return found


def assert_no_illegal_access(guest):
    """The check after each test covers only the module, but here Linux programs for pcmon."""
    assert guest.run("xeonsim violations --all", check=False).stdout == ""
