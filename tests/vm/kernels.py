# SPDX-License-Identifier: GPL-2.0-only
"""The kernels that a guest can boot."""

from pathlib import Path

import debian_packages
import debug_kernel

STOCK = ["6.1", "6.12"]  # those of make test
DEBUG = "6.12-debug"
NEWEST = debian_packages.NEWEST_KERNEL
ALL = [*debian_packages.KERNELS, DEBUG, NEWEST]


def get(name: str) -> debian_packages.Kernel:
    if name == NEWEST:
        return debian_packages.newest_kernel()
    return debug_kernel.kernel() if name == DEBUG else debian_packages.kernel(name)


def compressed(name: str) -> Path:
    """The kernel as a bzImage, which is slower to boot."""
    return debug_kernel.compressed() if name == DEBUG else get(name).bzimage
