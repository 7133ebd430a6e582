/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One line of text from the guest command, and its reply. The first error is kept and becomes the
 * reply, so a handler takes all its words and then asks sim_parsed() once.
 */
#ifndef XEONSIM_REQUEST_H
#define XEONSIM_REQUEST_H

#include <linux/types.h>

struct sim_request {
	char *rest; /* the words not yet taken */
	char *reply;
	size_t length, size;
	bool failed;
};

struct sim_verb {
	const char *name;
	void (*run)(struct sim_request *request);
};

__printf(2, 3) void sim_reply(struct sim_request *request, const char *format, ...);
__printf(2, 3) void sim_fail(struct sim_request *request, const char *format, ...);

bool sim_more(struct sim_request *request);
bool sim_accept(struct sim_request *request, const char *word);
const char *sim_word(struct sim_request *request, const char *what);
u64 sim_number(struct sim_request *request, const char *what, u64 min, u64 max);
unsigned int sim_choice(struct sim_request *request, const char *what, const char *const *names,
			unsigned int count);
bool sim_parsed(struct sim_request *request);

/* Runs the verb that the next word names; false if none does. @verbs ends with an empty entry. */
bool sim_dispatch(struct sim_request *request, const struct sim_verb *verbs);

#endif
