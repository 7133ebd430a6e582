/* SPDX-License-Identifier: GPL-2.0-only */
/* The checks of 'pcmctl doctor' for a module that does not answer. */
#ifndef PCMCTL_DOCTOR_MISSING_MODULE_H
#define PCMCTL_DOCTOR_MISSING_MODULE_H

#include "diagnosis.h"

/*
 * Copies a modinfo field of the module that modprobe would load into @value. Returns false, with
 * @value empty, if there is no such module or field.
 */
bool installed_module_field(const char *field, char *value, size_t size);

/* Reports the most likely reason why the module does not answer, and what to do about it. */
void diagnose_missing_module(struct diagnosis *diagnosis);

#endif
