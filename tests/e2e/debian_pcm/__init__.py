# SPDX-License-Identifier: GPL-2.0-only
"""Puts the programs of Debian 12's or Debian 13's PCM into a guest."""

import functools
import re
import tempfile
from pathlib import Path

import debian_packages
from common import call

CPUID, UD2 = b"\x0f\xa2", b"\x0f\x0b"
FOLDER = "/tmp/debian"
NEWER_LIBRARIES = (debian_packages.LOADER, "libc.so.6", "libm.so.6", "libstdc++.so.6",
                   "libgcc_s.so.1", "libsimdjson.so.25")


@functools.cache
def core_pmu_library():
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "core_pmu.so"
        call("cc", "-D_GNU_SOURCE", "-O2", "-shared", "-fPIC", "-o", library,
             Path(__file__).parent / "core_pmu.c")
        return library.read_bytes()


@functools.cache
def without_cpuid(path):
    """The program, with a trap for core_pmu.c in place of each CPUID instruction."""
    code = bytearray(path.read_bytes())
    listing = call("objdump", "--disassemble", "--no-show-raw-insn", path)
    for address in re.findall(r"^ *(\w+):\tcpuid", listing, re.M):
        offset = int(address, 16)
        assert code[offset:offset + 2] == CPUID
        code[offset:offset + 2] = UD2
    return bytes(code)


def install(guest, release, *programs):
    """Each program then runs as FOLDER/NAME, with its event files in FOLDER."""
    root = debian_packages.newer_pcm() if release == 13 else debian_packages.pcm()
    loader = f"{FOLDER}/{debian_packages.LOADER} --library-path {FOLDER}" * (release == 13)
    guest.run(f"rm -rf {FOLDER}; mkdir {FOLDER}")
    guest.put(f"{FOLDER}/core_pmu.so", core_pmu_library())
    for name in NEWER_LIBRARIES if loader else ():
        guest.put(f"{FOLDER}/{name}", (root / debian_packages.LIBRARIES / name).read_bytes(), 0o755)
    for events in root.glob("usr/share/pcm/opCode-*"):
        guest.put(f"{FOLDER}/{events.name}", events.read_bytes())
    for name in programs:
        guest.put(f"{FOLDER}/{name}.elf", without_cpuid(root / "usr/sbin" / name), 0o755)
        guest.put(f"{FOLDER}/{name}", f"#!/bin/sh\ncd {FOLDER}; export LD_PRELOAD=./core_pmu.so\n"
                  f'exec {loader} ./{name}.elf "$@"\n', 0o755)
