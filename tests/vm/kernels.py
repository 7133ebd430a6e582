# SPDX-License-Identifier: GPL-2.0-only
"""The kernels that a guest can boot."""

import debian_packages
import debug_kernel

STOCK = ["6.1", "6.12"]  # those of make test
DEBUG = "6.12-debug"
ALL = [*debian_packages.KERNELS, DEBUG]


def get(name: str) -> debian_packages.Kernel:
    return debug_kernel.kernel() if name == DEBUG else debian_packages.kernel(name)
