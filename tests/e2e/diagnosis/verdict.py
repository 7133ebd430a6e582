# SPDX-License-Identifier: GPL-2.0-only
"""Runs pcmctl diagnose in the ways that people do, and judges what it prints."""

import json

from traffic import modprobe

PROBLEM_STATUS = 3
DIAGNOSE = "pcmctl diagnose -f json"
EVERY_VIEW = "pcie,devices,iio,latency,ddio,numa,memory"
WAYS = {
    "live": "{modprobe}\n" + DIAGNOSE,
    "without-module": DIAGNOSE,
    "beside-exporter": "{modprobe}\nip link set lo up; pcmctl serve >log 2>&1 & sleep 1.2\n"
                       f"kill -0 $!; {DIAGNOSE}",
    "recorded": "{modprobe}\n" f"pcmctl record -o run {EVERY_VIEW} -i 10ms -t 3s >log\n"
                f"rmmod pcmon; xeonsim violations; xeonsim reset; {DIAGNOSE} run",
    "recorded-closely": "{modprobe}\n"
                        "pcmctl record -o run --device 0000:32:00.0 --interval 250us -t 3s >log\n"
                        f"{DIAGNOSE} run",
    "around-command": "{modprobe}\n" f"{DIAGNOSE} -- sleep 2",
}


class Verdict:
    def __init__(self, guest, before, way="live", options=""):
        command = WAYS[way].format(modprobe=modprobe(guest))
        *lines, status = guest.run(f"""{before}\n{command} {options} && status=0 || status=$?
            echo $status""").stdout.splitlines()
        assert len(lines) == 1, f"status {status}, and not one line: {lines}"
        self.output = json.loads(lines[0])
        self.findings = self.output["findings"]
        self.problems = [one for one in self.findings if one["severity"] == "problem"]
        self.unchecked = {one["id"]: one["reason"] for one in self.output["unchecked"]}
        print(json.dumps(self.findings, indent=1), json.dumps(self.unchecked, indent=1))
        assert int(status) == (PROBLEM_STATUS if self.problems else 0)

    def ranking(self):
        return [(one["id"], one["severity"], sorted(one["devices"])) for one in self.findings]

    def assert_cause(self, cause, *at_fault, dropping=None):
        """The cause comes first, and no problem is laid on a device that has no part in it."""
        assert self.ranking()[:1] == [(cause, "problem", sorted(at_fault))]
        first = self.findings[0]
        assert first["summary"] and first["evidence"] and first["advice"]
        assert not [sentence for sentence in first["evidence"] if "\\x" in sentence]
        assert not [(one["id"], one["devices"]) for one in self.problems
                    if set(one["devices"]) - {*at_fault, dropping}]
        drops = [one for one in self.findings if one["id"] == "nic-drops"]
        assert [one["devices"] for one in drops] == [[dropping]] * bool(dropping)
        if dropping and cause != "nic-drops":
            assert cause in drops[0]["came_with"]

    def assert_healthy(self):
        assert not [(one["id"], one["devices"], one["summary"]) for one in self.problems]
