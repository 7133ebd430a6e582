/* SPDX-License-Identifier: GPL-2.0-only */
/* The file of 'pcmctl selftest --report': what it takes to rebuild the machine as a test, in JSON. */
#ifndef PCMCTL_SELFTEST_REPORT_FILE_H
#define PCMCTL_SELFTEST_REPORT_FILE_H

#include "measurement.h"

/* Appends the report of a test that has been measured, and that ends with @status. */
void report_file_render(struct text *text, const struct selftest *test, int status);

#endif
