/* SPDX-License-Identifier: GPL-2.0-only */
/* pcm-iio's picture of a machine: numbered stacks, each with a fixed number of parts. */
#ifndef PCMCTL_COMPAT_PCM_IIO_NAMES_H
#define PCMCTL_COMPAT_PCM_IIO_NAMES_H

#include "program.h"

#define IIO_BYTE_COLUMNS 4
#define IIO_MAX_COLUMNS 12

struct iio_layout {
	const char *has; /* a metric that only these CPUs have */
	unsigned int parts;
	bool describes_parts; /* as in "Part1 (2nd x4)" */
	struct iio_column {
		const char *heading, *metric;
	} columns[IIO_MAX_COLUMNS + 1]; /* the byte columns, those of whole stacks, then NULL */
};

/* Returns NULL if there is none for this machine. */
const struct iio_layout *iio_find_layout(struct pcmon_metric *const *catalogue);
/* The root port whose first input is that part, be it empty or not; or NULL. */
const struct pcmon_node *iio_root_port(const struct pcmon_node *stack, unsigned int part);

void iio_add_part_name(struct text *text, const struct iio_layout *layout, unsigned int part);

#endif
