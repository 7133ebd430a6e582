/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the findings of 'pcmctl doctor', and counts the problems among them. */
#ifndef PCMCTL_DOCTOR_DIAGNOSIS_H
#define PCMCTL_DOCTOR_DIAGNOSIS_H

#include "util/base.h"

enum verdict {
	VERDICT_OK,
	VERDICT_NOTE, /* pcmon works, but something is limited or needs attention */
	VERDICT_PROBLEM,
};

struct diagnosis {
	unsigned int problems;
	bool is_optional; /* what is being checked is not needed, so its problems are only notes */
};

/* Prints one finding, and below it @hint, which says what to do and may be NULL. */
void diagnosis_add(struct diagnosis *diagnosis, enum verdict verdict, const char *hint,
		   const char *format, ...) PRINTF_LIKE(4);

#endif
