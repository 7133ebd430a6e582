/* SPDX-License-Identifier: GPL-2.0-only */
/* The CRC-32C that ends each chunk of a recording. */
#ifndef PCMCTL_RECORDING_CHECKSUM_H
#define PCMCTL_RECORDING_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* Continues the CRC-32C @crc over @bytes, and returns the result. Start with a @crc of 0. */
uint32_t checksum(uint32_t crc, const char *bytes, size_t length);
/* The same, computed with a table, for a CPU without SSE 4.2. */
uint32_t checksum_portable(uint32_t crc, const char *bytes, size_t length);
/* Stores the checksum at the end of each of a run of whole chunks, and returns the last one. */
uint32_t checksum_chunks(uint32_t crc, char *chunks, size_t length);

#endif
