/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The list of output formats. To add a format, write a file in this folder. List it here, in
 * formats.c, and in report_formats[] of commands/report.c.
 */
#ifndef PCMCTL_FORMATS_FORMATS_H
#define PCMCTL_FORMATS_FORMATS_H

#include "writer.h"

extern const struct format table_format, csv_format, json_format, influx_format, snap_format;

/*
 * Sets @format to the one called @name. If there is none, prints the names and returns EXIT_USAGE.
 */
int format_choose(const char *name, const struct format **format);

#endif
