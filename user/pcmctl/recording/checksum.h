/* SPDX-License-Identifier: GPL-2.0-only */
/* The CRC-32C that ends each chunk of a recording. */
#ifndef PCMCTL_RECORDING_CHECKSUM_H
#define PCMCTL_RECORDING_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* CRC-32C, going on from @check, which is 0 at the start. */
uint32_t checksum(uint32_t check, const char *bytes, size_t length);
/* The same without the CPU's help. */
uint32_t checksum_portable(uint32_t check, const char *bytes, size_t length);
/* Fills in the checks of a run of whole chunks, and returns the last. */
uint32_t checksum_chunks(uint32_t check, char *chunks, size_t length);

#endif
