/* SPDX-License-Identifier: GPL-2.0-only */
/* A case is all that one rule has said of one subject, over all windows. Cases become findings. */
#ifndef PCMCTL_DIAGNOSE_CASES_H
#define PCMCTL_DIAGNOSE_CASES_H

#include "rules.h"

#define CASE_NAME_SIZE 64

/**
 * struct open_case - one rule and one subject
 * @name: The subject's name, or empty if the rule has no subject at all.
 * @worst: The worst verdict so far.
 * @unchecked: Why the subject could not be judged, the last time that this happened.
 * @seconds: The length of the windows in which the subject existed.
 * @unchecked_seconds: The length of those in which it could not be judged.
 * @held_seconds: The length of those in which something was found.
 * @last_held: The number of the latest such window, from 1.
 * @has_lasted: Two such windows have followed each other.
 * @dropping: The NICs in the subject that dropped packets in such a window, with spaces between.
 * @blames_dropping: The verdict of such a window named one of those.
 */
struct open_case {
	char name[CASE_NAME_SIZE];
	struct verdict worst;
	struct text unchecked;
	double seconds, unchecked_seconds, held_seconds;
	uint64_t last_held;
	bool has_lasted;
	struct text dropping;
	bool blames_dropping;
};

/* The cases of one rule. @next is where the search for the next subject begins. */
struct case_list {
	struct open_case *items;
	size_t count, next;
};

/**
 * struct cases - all cases; it starts zeroed
 * @of_rule: Each rule's cases.
 * @windows: How many windows have begun.
 * @seconds: Their length together.
 */
struct cases {
	struct case_list of_rule[RULE_COUNT];
	uint64_t windows;
	double seconds;
};

void cases_begin_window(struct cases *cases, double seconds);
/* Returns the case, which is made if it is new. The pointer is valid until the next call. */
struct open_case *cases_find(struct cases *cases, const struct rule *rule, const char *name);
/* Notes that the NIC at @address dropped packets in the window of @verdict. */
void case_note_drops(struct open_case *open_case, const char *address,
		     const struct verdict *verdict);
/* Takes over the verdict of a window of that many @seconds. */
void case_take(const struct cases *cases, struct open_case *open_case, struct verdict *verdict,
	       double seconds);
/* Adds the ranked findings and what was not checked to @findings. */
void cases_conclude(const struct cases *cases, struct findings *findings);
void cases_release(struct cases *cases);

#endif
