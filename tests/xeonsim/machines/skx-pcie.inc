# SPDX-License-Identifier: GPL-2.0-only
# The CPU's own functions on the bus of each of a Skylake's PCIe stacks.
functions 088000 05.0=2034 05.2=2035 080020 05.4=2036
