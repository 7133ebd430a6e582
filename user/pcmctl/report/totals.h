/* SPDX-License-Identifier: GPL-2.0-only */
/* The lists of a report that give a device one line: a command's totals, and the lesser devices. */
#ifndef PCMCTL_REPORT_TOTALS_H
#define PCMCTL_REPORT_TOTALS_H

#include "overview.h"
#include "sheet.h"

/*
 * The wrapped command, how it ended, and the bytes that each device moved meanwhile. It has two
 * columns, a label and a text. It is empty if there was no command.
 */
struct sheet totals_of_command(const struct stats *stats, const struct overview *overview);
/*
 * The mean rates of the devices that moved bytes, but have no section in the report. @has_section
 * tells that for each of overview->devices. The sheet has the same two columns.
 */
struct sheet totals_of_others(const struct stats *stats, const struct overview *overview,
			      const bool *has_section);

#endif
