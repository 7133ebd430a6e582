/* SPDX-License-Identifier: GPL-2.0-only */
/* The stacks that pcm-iio shows for a socket, with PCM's names for them and for their devices. */
#ifndef PCMCTL_COMPAT_PCM_IIO_STACKS_H
#define PCMCTL_COMPAT_PCM_IIO_STACKS_H

#include "host/cpus.h"
#include "program.h"

#define IIO_MAX_STACKS 32

/**
 * struct iio_stack - a stack as PCM shows it
 * @node: The stack, or NULL for one that the socket lacks and PCM shows anyway.
 * @name: Its name, with PCM's padding.
 */
struct iio_stack {
	const struct pcmon_node *node;
	char name[32];
};

/* Lists a socket's stacks by the number of their counters, and returns how many there are. */
size_t iio_list_stacks(struct iio_stack stacks[IIO_MAX_STACKS], const struct cpu_id *cpu,
		       const struct pcmon_node *socket);

/*
 * Adds a line for each device and bridge below the root ports of @stack, indented by @level steps
 * or more. @with_parts ends each line with its parts, and includes the devices on the die.
 */
void iio_add_devices(struct text *text, const struct pcmon_node *stack, unsigned int level,
		     bool with_parts);

#endif
