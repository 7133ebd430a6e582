/* SPDX-License-Identifier: GPL-2.0-only */
/* The values that users type. Each parser returns whether the whole string was valid. */
#ifndef PCMCTL_UTIL_PARSE_H
#define PCMCTL_UTIL_PARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pci_address {
	uint32_t domain, bus, devfn;
};

/* A decimal number, then a space or none, and us, ms, s, m, min or h; seconds if there is no unit. */
bool parse_duration(const char *string, uint64_t *ns);
/*
 * A decimal number, then %, or else an optional k, M, G, T, Ki, Mi, Gi or Ti and an optional unit:
 * B/s, B, /s or W. Bits, as b/s, bit/s or bps, are given in bytes.
 */
bool parse_quantity(const char *string, double *value);
/* A bare 0.8 or 80 is more likely a share that lacks its sign than a threshold in B/s. */
#define LIKELY_SHARE 100
bool parse_unsigned(const char *string, uint64_t most, uint64_t *number);
/* [DOMAIN:]BUS:DEVICE.FUNCTION, in hexadecimal. */
bool parse_pci_address(const char *string, struct pci_address *address);

/* Copies the next item of a comma-separated list, cut to fit. @rest is NULL after the last. */
bool next_item(const char **rest, char *item, size_t size);

#endif
