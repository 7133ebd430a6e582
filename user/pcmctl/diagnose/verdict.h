/* SPDX-License-Identifier: GPL-2.0-only */
/* A verdict is what one rule says of one subject in one window. These calls help rules to word it. */
#ifndef PCMCTL_DIAGNOSE_VERDICT_H
#define PCMCTL_DIAGNOSE_VERDICT_H

#include "findings.h"
#include "observation.h"

/**
 * struct verdict - it starts zeroed, which means that the check has passed
 * @severity: What was found.
 * @weight: How bad it is. It picks a subject's worst window, and orders the findings of one rule.
 * @is_effect: It probably follows from another finding, and so is ranked after the others.
 * @may_drop_packets: It can make a NIC lose the packets that it receives.
 * @by_own_counts: It rests on counts that may jump, so one window alone proves nothing.
 * @unchecked: Why the rule could not judge the subject, or empty.
 * @summary: See struct finding.
 * @evidence: See struct finding.
 * @advice: See struct finding. If it stays empty, the rule's own advice is used.
 * @devices: The endpoints at fault.
 * @device_count: How many those are.
 */
struct verdict {
	enum severity severity;
	double weight;
	bool is_effect, may_drop_packets, by_own_counts;
	struct text unchecked, summary, evidence, advice;
	struct device *devices;
	size_t device_count;
};

void verdict_release(struct verdict *verdict);

/* Words for a sentence, which need not be freed. Pass their member @text to printf. */
struct words {
	char text[128];
};

/* Such as "12.5 GB/s". */
struct words rate_words(double bytes_per_second);
struct words quantity_words(double number, const char *unit);
/* Such as "Gen4 x16". */
struct words link_words(struct link_mode mode);
/* Such as "eth0 (0000:3b:00.0)". */
struct words device_words(const struct device *device);
/* Names the verdict's devices: one, two, or one "and 3 more devices". */
struct words devices_words(const struct verdict *verdict);
/* Names what is at the lower end of the link below @port: those devices, or the switch above them. */
struct words lower_end_words(const struct verdict *verdict, const struct seen_function *port);
/* "to the host" or "from the host". */
const char *way_words(enum direction way);

void add_evidence(struct verdict *verdict, const char *format, ...) PRINTF_LIKE(2);
void blame(struct verdict *verdict, const struct seen_function *endpoint);
/* Blames the physical functions below @port that move data, or all if there is none. */
void blame_all_below(struct verdict *verdict, const struct seen_function *port);
/* Blames those that carry a real part of the link's bytes. If none is known to, it blames all. */
void blame_busy_below(struct verdict *verdict, const struct seen_function *port,
		      enum direction way);

/* Sets the reason why the rule could not judge its subject. */
void leave_unchecked(struct verdict *verdict, const char *reason);
/* Returns true if the figure is unknown, and then leaves the subject unchecked for that reason. */
bool lacks_figure(struct verdict *verdict, const struct observation *observation,
		  const struct place *place, enum figure figure);
/* Leaves the subject unchecked, since the snapshot lacks @what, such as "its AER counts". */
void lacks_reading(struct verdict *verdict, const struct observation *observation,
		   const struct seen_function *function, const char *what);

#endif
