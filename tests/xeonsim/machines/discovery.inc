# SPDX-License-Identifier: GPL-2.0-only
# Memory for the PMON discovery tables: above 4 GiB, so that the upper half of their BARs matters.
cmdline memmap=1M$0x100000000 swiotlb=noforce
discovery-memory 0x100000000
