/* SPDX-License-Identifier: GPL-2.0-only */
/* Columns for the requests that reach the last-level cache, made from the module's catalogue. */
#ifndef PCMCTL_VIEWS_REQUESTS_H
#define PCMCTL_VIEWS_REQUESTS_H

#include "model/view.h"

#define CACHE_LINE_BYTES 64

/* Hidden columns: sums over the opcodes with which devices read and write memory. */
#define READ_REQUESTS "ddio_read_requests"
#define READ_HITS "ddio_read_hits"
#define WRITE_REQUESTS "ddio_write_requests"
#define WRITE_HITS "ddio_write_hits"

/* The usual @reason for derive_request_bytes(). */
#define WHOLE_LINES \
	"each request at the cache is taken for 64 bytes, which overstates partial lines"

bool has_request_counters(struct pcmon_metric *const *catalogue);
/*
 * Adds OPCODE, OPCODE_hit and OPCODE_miss, as far as this CPU can count them, and the sums above.
 */
void add_request_columns(struct columns *columns, struct pcmon_metric *const *catalogue);
/*
 * Converts the first input from requests to bytes, and marks the result as estimated for @reason.
 */
void derive_request_bytes(const struct derivation *from, struct pcmon_value *bytes,
			  const char *reason);

#endif
