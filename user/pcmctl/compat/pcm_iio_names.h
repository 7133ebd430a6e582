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
	const char *dmi; /* the name of the chipset's stack */
	struct iio_column {
		const char *heading, *metric;
	} columns[IIO_MAX_COLUMNS + 1]; /* the byte columns, those of whole stacks, then NULL */
};

/* Returns NULL if there is none for this machine. */
const struct iio_layout *iio_find_layout(struct pcmon_metric *const *catalogue);
/* By number. Start with @stack NULL, and stop at NULL. */
const struct pcmon_node *iio_next_stack(const struct pcmon_node *socket,
					const struct pcmon_node *stack);
/* The root port whose first input is that part, be it empty or not; or NULL. */
const struct pcmon_node *iio_root_port(const struct pcmon_node *stack, unsigned int part);

void iio_add_stack_name(struct text *text, const struct iio_layout *layout,
			const struct pcmon_node *stack);
void iio_add_part_name(struct text *text, const struct iio_layout *layout, unsigned int part);
/* A line for each root port and device. */
void iio_add_devices(struct text *text, const struct pcmon_node *stack);

#endif
