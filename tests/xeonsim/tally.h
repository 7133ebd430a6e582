/* SPDX-License-Identifier: GPL-2.0-only */
/* A count that rises steadily. However often it is read or set, it loses no fractions. */
#ifndef XEONSIM_TALLY_H
#define XEONSIM_TALLY_H

#include "traffic.h"

struct sim_tally {
	u64 per_second;
	u64 offset;
};

static inline u64 sim_tally_read(const struct sim_tally *tally, u64 now)
{
	return tally->offset + sim_amount(tally->per_second, now);
}

static inline void sim_tally_write(struct sim_tally *tally, u64 now, u64 value)
{
	tally->offset = value - sim_amount(tally->per_second, now);
}

static inline void sim_tally_set_rate(struct sim_tally *tally, u64 now, u64 per_second)
{
	u64 value = sim_tally_read(tally, now);

	tally->per_second = per_second;
	sim_tally_write(tally, now, value);
}

#endif
