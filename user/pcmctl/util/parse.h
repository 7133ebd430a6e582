/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses the values that users type. Each parser returns whether the whole string was valid. */
#ifndef PCMCTL_UTIL_PARSE_H
#define PCMCTL_UTIL_PARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pci_address {
	uint32_t domain, bus, devfn;
};

/* Parses a decimal number with the unit us, ms, s, m, min or h. The default unit is seconds. */
bool parse_duration(const char *string, uint64_t *ns);
/*
 * Parses a percentage, or a decimal number with an optional prefix (k, M, G, T, Ki, Mi, Gi, Ti) and
 * an optional unit (B/s, B, /s, W). A percentage becomes a fraction, and a rate in bits (b/s,
 * bit/s, bps) is converted to bytes.
 */
bool parse_quantity(const char *string, double *value);
/*
 * A threshold up to this value, such as 0.8 or 80, is probably a percentage that lacks its sign,
 * and not a rate in B/s. Callers refuse it.
 */
#define MAX_BARE_PERCENT 100
/* Parses a decimal integer from 0 to @most. */
bool parse_unsigned(const char *string, uint64_t most, uint64_t *number);
/* Parses [DOMAIN:]BUS:DEVICE.FUNCTION, in hexadecimal. */
bool parse_pci_address(const char *string, struct pci_address *address);

/*
 * Copies the next item of a comma-separated list into @item, cut to fit, and advances @rest. After
 * the last item @rest is NULL, and the next call returns false.
 */
bool next_item(const char **rest, char *item, size_t size);
/* Whether @word is one of @words, which have spaces between them. */
bool has_word(const char *words, const char *word);

#endif
