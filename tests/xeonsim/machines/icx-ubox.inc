# SPDX-License-Identifier: GPL-2.0-only
# The functions on the first uncore bus of an Ice Lake-SP with three links and four controllers.
functions 088000 00.0-2=3450+ 00.5=3455 02-04.0-2=3440+ 04.3=3443 05-07.0-2=3445+
functions 088000 0b.0-1=3448 0b.2=344b 060000 00.3=0998 110100 0c-0f.0=344a 1a-1d.0=2880
