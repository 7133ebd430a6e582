// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* The tables that boxes of every kind share. */

#include "rows.h"

const struct cpudb_bit_field cpudb_common_fields[] = {
	{ CONTROL_FIELD("event", CODE_MASK) },		 { CONTROL_FIELD("umask", UMASK_MASK) },
	{ CONTROL_FIELD("edge", CPUDB_BIT(18)) },	 { CONTROL_FIELD("inv", INVERT_BIT) },
	{ CONTROL_FIELD("thresh", CPUDB_BITS(31, 24)) }, {},
};

const struct cpudb_format cpudb_common_format = { .fields = NULL };

const struct cpudb_event cpudb_no_events[] = { {} };
