# SPDX-License-Identifier: GPL-2.0-only
# The CPU's own functions on the bus of a Skylake's first stack, and its DMA engine. No source
# gives the engine's part, so it has Ice Lake's.
functions 088000 05.0=2024 05.2=2025 08.0=2014 08.2=2016 080020 05.4=2026 110100 08.1=2015
on-die 3 088000 04.0-7=2021
