# SPDX-License-Identifier: GPL-2.0-only
# The CPU's own functions on the bus of an Ice Lake's first stack, and its DMA engine.
include icx-stack.inc
functions 088000 02.0-1=09a6+ 130000 02.4=3456
on-die 3 088000 01.0-7=0b00
