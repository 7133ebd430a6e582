/* SPDX-License-Identifier: GPL-2.0-only */
/* The checks of 'pcmctl doctor', and how they tell what they find. */
#ifndef PCMCTL_DOCTOR_DIAGNOSIS_H
#define PCMCTL_DOCTOR_DIAGNOSIS_H

#include "util/base.h"

enum verdict {
	VERDICT_OK,
	VERDICT_NOTE, /* it limits what can be measured */
	VERDICT_PROBLEM,
};

struct diagnosis {
	unsigned int problems;
};

/* Prints one finding. @cure may be NULL. */
void tell(struct diagnosis *diagnosis, enum verdict verdict, const char *cure, const char *format,
	  ...) PRINTF_LIKE(4);

/* Copies a field of the module that modprobe would load. Returns whether it has one. */
bool installed_module_field(const char *field, char *value, size_t size);
/* Why the module does not answer. */
void explain_absence(struct diagnosis *diagnosis);

#endif
