/* SPDX-License-Identifier: GPL-2.0-only */
/* The result of a diagnosis, and how it is printed. All its strings are printable UTF-8. */
#ifndef PCMCTL_DIAGNOSE_FINDINGS_H
#define PCMCTL_DIAGNOSE_FINDINGS_H

#include "host/process_owner.h"
#include "model/devices.h"

enum severity {
	SEVERITY_NONE,
	SEVERITY_NOTE, /* it is worth knowing, but nothing shows that it does harm */
	SEVERITY_PROBLEM,
};

/* A process that has one of a finding's devices open. */
struct finding_holder {
	uint32_t pid;
	struct process_owner owner;
};

/**
 * struct finding - one thing that is wrong
 * @id: The name of the rule that found it, such as "link-width-lost".
 * @severity: How sure it is to do harm.
 * @summary: One sentence that says what is wrong, and where.
 * @evidence: The figures that show it, as sentences with a newline between them.
 * @advice: What to do.
 * @came_with: For dropped packets, the ids of the findings that held at the same time, with spaces
 *	between them. It is NULL for any other finding.
 * @devices: The endpoints at fault.
 * @device_count: How many those are.
 * @holders: The processes that have those open.
 * @holder_count: How many those are.
 * @is_current: It still held in the latest second.
 */
struct finding {
	const char *id;
	enum severity severity;
	char *summary, *evidence, *advice, *came_with;
	struct device *devices;
	size_t device_count;
	struct finding_holder *holders;
	size_t holder_count;
	bool is_current;
};

/**
 * struct unchecked - a check that could not be made
 * @id: The name of its rule.
 * @reason: Why not.
 * @places: The devices, stacks or sockets that this holds for, with spaces between them. It is empty
 *	if it holds for the whole machine.
 */
struct unchecked {
	const char *id;
	char *reason;
	struct text places;
};

/**
 * struct findings - all that a diagnosis has to say; it starts zeroed
 * @items: The findings, with the likeliest cause first.
 * @count: How many those are.
 * @unchecked: What could not be checked.
 * @unchecked_count: How many those are.
 * @span_ns: How much time was examined.
 * @endpoint_count: How many endpoints were examined.
 */
struct findings {
	struct finding *items;
	size_t count;
	struct unchecked *unchecked;
	size_t unchecked_count;
	uint64_t span_ns;
	size_t endpoint_count;
};

/* Notes that a check could not be made at @place, or anywhere if that is NULL. */
void findings_add_unchecked(struct findings *findings, const char *id, const char *reason,
			    const char *place);
size_t findings_count(const struct findings *findings, enum severity severity);
/* Frees the contents, and leaves @findings zeroed. */
void findings_release(struct findings *findings);

/* Returns "problem" or "note". */
const char *severity_name(enum severity severity);
/* Appends one sentence, such as "1 problem and 2 notes in 3 s, among 14 devices." */
void text_findings_headline(struct text *text, const struct findings *findings);
/* Appends the headline, each finding in full, and what was not checked. */
void text_findings(struct text *text, const struct findings *findings);
/* Adds the members "findings" and "unchecked" to an open JSON object. */
void findings_put_json(struct text *text, const struct findings *findings);
/* Adds a finding's id, severity, devices, summary, evidence and advice to an open JSON object. */
void finding_put_members(struct text *text, const struct finding *finding);

#endif
