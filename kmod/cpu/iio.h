/* SPDX-License-Identifier: GPL-2.0-only */
/* What the IIO units of all generations have in common. */
#ifndef PCMON_IIO_H
#define PCMON_IIO_H

#include "machine.h"
#include "ubox.h"

#define IIO_BY_DEVICE 0x83 /* data that a device asked to move */
#define IIO_BY_CPU 0xc0 /* data that the CPU asked to move */
#define IIO_PARTS_SHIFT 36

/* Payload events count 4-byte words, and need all three flow classes. */
#define IIO_BYTES(name, code, umask, classes_shift)                                             \
	.metric = &pcmon_##name, .config = PCMON_SELECT(code, umask) | 7ULL << (classes_shift), \
	.scale = 4

/* A unit, in a table indexed by the number that the firmware's bus map uses for its stack. */
struct pcmon_iio_unit {
	const char *name; /* NULL if that number is no stack */
	u8 index; /* the PMON's own number */
	const struct pcmon_wiring *wiring;
};

struct pcmon_iio_map {
	const struct pcmon_box_type *type;
	const struct pcmon_iio_unit *units;
	unsigned int unit_count;
	u32 (*address)(unsigned int index);
};

int pcmon_iio_add_mapped(struct pcmon_socket *socket, const struct pcmon_iio_map *map,
			 unsigned int stack, u32 domain, u8 bus);
int pcmon_iio_add_unmapped(struct pcmon_socket *socket, const struct pcmon_iio_map *map);
int pcmon_iio_probe_mesh2iio(struct pcmon_socket *socket, const struct pcmon_iio_map *map,
			     const struct pcmon_ubox *ubox);

#endif
