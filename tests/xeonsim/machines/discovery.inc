# SPDX-License-Identifier: GPL-2.0-only
# Memory for the PMON discovery tables.
cmdline memmap=1M$0x10000000
discovery-memory 0x10000000
