/* SPDX-License-Identifier: GPL-2.0-only */
/* The checks of 'pcmctl doctor' for a module that does not answer. */
#ifndef PCMCTL_DOCTOR_MISSING_MODULE_H
#define PCMCTL_DOCTOR_MISSING_MODULE_H

#include "diagnosis.h"

/* Copies a field of the module that modprobe would load. Returns whether it has one. */
bool installed_module_field(const char *field, char *value, size_t size);
/* Why the module does not answer. */
void explain_absence(struct diagnosis *diagnosis);

#endif
