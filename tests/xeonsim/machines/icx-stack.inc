# SPDX-License-Identifier: GPL-2.0-only
# The CPU's own functions on the bus of each of an Ice Lake's stacks.
functions 088000 00.0=09a2 00.1=09a4 00.2=09a3 060000 00.4=0998
