# SPDX-License-Identifier: GPL-2.0-only
# The memory controllers, on the bus of a Skylake's third stack.
functions 088000 08-09.0=2066 0a.0-7=2040+ 0b.0-3=2048+ 0c.0-7=2040+ 0d.0-3=2048+
