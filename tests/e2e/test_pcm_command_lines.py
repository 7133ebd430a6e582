# SPDX-License-Identifier: GPL-2.0-only
"""The ways in which PCM's own test script runs the programs that pcmctl stands in for."""

import pytest

from traffic import one_cpu

SETUP = """modprobe pcmon; xeonsim core 0 900000000 600000000 400
    xeonsim memory 0 3000000000 1000000000
"""
# Each command line, and a text that its output must have.
RUNS = [
    ("PCM_NO_PERF=1 pcmctl compat pcm -r -- sleep 1", "TOTAL"),
    ("PCM_USE_UNCORE_PERF=1 pcmctl compat pcm -r -- sleep 1", "TOTAL"),
    ("PCM_DEBUG_LEVEL=100 PCM_KEEP_NMI_WATCHDOG=1 pcmctl compat pcm -r -- sleep 1", "TOTAL"),
    ("pcmctl compat pcm -r --color -- sleep 1", "\x1b["),
    ("sleep 9 & pcmctl compat pcm -pid $! -- sleep 1", "TOTAL"),
    ("pcmctl compat pcm -r 0.1 -csv=out -- sleep 1; cat out", "Date,Time,EXEC"),
    ("pcmctl compat pcm-memory -- sleep 1", "System Memory Throughput(MB/s):"),
    ("pcmctl compat pcm-memory -csv=out -- sleep 1; cat out", "Mem Read (MB/s)"),
    ("pcmctl compat pcm-memory -rank=1 -- sleep 1", "R 1"),
    ("pcmctl compat pcm-memory -rank=1 -csv -- sleep 1", "_R1_reads"),
    ("pcmctl compat pcm-iio --list", "IIO Stack 1 - PCIe0"),
    ("pcmctl compat pcm-iio -i=1", "IB write"),
    ("pcmctl compat pcm-pcie -- sleep 1", "PCIRdCur"),
    ("pcmctl compat pcm-raw -e core/config=0x30203,name=STORES/ -e cha/config=0,name=TICKS/"
     " -- sleep 1", "TICKS"),
]


@one_cpu("skx-1s")
@pytest.mark.parametrize("command, text", RUNS, ids=range(len(RUNS)))
def test_a_command_line_of_pcms_tests_runs(guest, command, text):
    assert text in guest.run(SETUP + command).stdout


@one_cpu("skx-1s")
def test_a_variable_that_would_change_pcms_output_gets_a_note(guest):
    def notes(variables):
        return guest.run(f"{variables} pcmctl compat pcm-raw -e cycles -i=1 0.1").stderr

    assert notes("PCM_NO_PERF=1 PCM_KEEP_NMI_WATCHDOG=1 PCM_DEBUG_LEVEL=0 PCM_NO_MSR=0") == ""
    for variable in ("PCM_NO_MSR", "PCM_PRINT_TOPOLOGY", "PCM_ENFORCE_MBM", "PCM_DEBUG_LEVEL"):
        assert f"{variable} is ignored" in notes(f"{variable}=1")
