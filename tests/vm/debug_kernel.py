# SPDX-License-Identifier: GPL-2.0-only
"""A small kernel with the checks of debug.config, built from Debian's source and cached."""

import os
from pathlib import Path

import debian_packages
from common import HERE, Failure, call, locked, note
from debian_packages import Kernel

CONFIG = HERE / "debug.config"


def _build(kernel: Kernel) -> None:
    def make(*words: str) -> str:
        return call("make", "--silent", f"-j{os.cpu_count()}", *words, cwd=kernel.kdir)

    note("building the debug kernel, which takes a quarter of an hour")
    make("allnoconfig", f"KCONFIG_ALLCONFIG={CONFIG}")
    held = (kernel.kdir / ".config").read_text().splitlines()
    dropped = [line for line in CONFIG.read_text().splitlines()
               if line.startswith("CONFIG_") and line not in held]
    if dropped:
        raise Failure(f"{CONFIG} lacks what these depend on: {' '.join(dropped)}")
    make("vmlinux", "modules")
    make("modules_install", f"INSTALL_MOD_PATH={kernel.root}", "DEPMOD=true")
    call("objcopy", "--strip-all", kernel.kdir / "vmlinux", kernel.vmlinux)


def kernel() -> Kernel:
    root = debian_packages.linux_source()
    built, stamp = Kernel(root, root / debian_packages.SOURCE_PACKAGE), root / "built.config"
    with locked(root / "lock"):
        if not (stamp.exists() and stamp.read_text() == CONFIG.read_text()):
            _build(built)
            stamp.write_text(CONFIG.read_text())
    return built


def compressed() -> Path:
    built = kernel()
    image = built.kdir / "arch/x86/boot/bzImage"
    with locked(built.root / "lock"):
        if not image.exists() or image.stat().st_mtime < built.vmlinux.stat().st_mtime:
            call("make", "--silent", f"-j{os.cpu_count()}", "bzImage", cwd=built.kdir)
    return image
