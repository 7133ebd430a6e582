# SPDX-License-Identifier: GPL-2.0-only
"""How long it takes to measure the bus map of two sockets.

Virtual time allows one CPU, and so one socket. The module measures one port after another, so the
figure is twice the time of a socket that is the first of two equal ones.
"""

from collections.abc import Iterator

from figures import Figure
from lab import Lab, lab
from session import GuestError

ACCESS_NS = 1000
SOCKETS = 2
TARGET_MS = 100


def _milliseconds(machine: Lab, config_reads: str) -> float:
    """The first `pcmctl topology` has the map measured, and the second finds nothing to do."""
    machine.guest.reset()
    machine.guest.run(f"""xeonsim choose config-reads {config_reads}; modprobe pcmon
        setpriv --reuid user pcmctl topology  # warms the caches, and may not measure
        xeonsim cost {ACCESS_NS}""")
    first, second = machine.measure("pcmctl topology"), machine.measure("pcmctl topology")
    ports = set(machine.endpoints().values()) - {"-"}
    measured = {port for port in ports for line in first.output.splitlines()
                if f"Port {port} " in line and "[measured]" in line}
    if not first.accesses or second.accesses or (measured == ports) != (config_reads == "counted"):
        raise GuestError(f"the map was not measured as expected:\n{first.output}")
    return SOCKETS * (first.seconds - second.seconds) * 1000


def run(kernel: str) -> Iterator[Figure]:
    for name in ("spr-1s-nvme", "gnr-1s"):
        with lab(name, kernel) as machine:
            ports = SOCKETS * len(machine.endpoints())
            yield Figure(f"Measuring the map, two sockets like {name}, {ports} ports, ms",
                         _milliseconds(machine, "counted"), below=TARGET_MS)
            for config_reads in ("silent", "noisy"):
                yield Figure(f"  giving up where the counters are {config_reads}",
                             _milliseconds(machine, config_reads), below=TARGET_MS)
