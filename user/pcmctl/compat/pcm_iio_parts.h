/* SPDX-License-Identifier: GPL-2.0-only */
/* The bytes of a part of a stack, from those of the stack's ports. */
#ifndef PCMCTL_COMPAT_PCM_IIO_PARTS_H
#define PCMCTL_COMPAT_PCM_IIO_PARTS_H

#include "program.h"

/* Returns a port metric's value on one part, or NaN if it is not known. */
double iio_part_value(struct pcm_run *run, const struct frame *frame,
		      const struct pcmon_node *stack, unsigned int part, const char *metric);

#endif
