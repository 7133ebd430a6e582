/* SPDX-License-Identifier: GPL-2.0-only */
/* Adding boxes to a socket and removing them. All of this runs under the machine's lock. */
#ifndef PCMON_INVENTORY_H
#define PCMON_INVENTORY_H

#include "box.h"

struct pcmon_box *pcmon_box_add(struct pcmon_socket *socket, const struct cpudb_box_type *type,
				unsigned int index, u64 address);
int pcmon_box_add_missing(struct pcmon_socket *socket, const struct cpudb_box_type *type);
int pcmon_box_add_suspected(struct pcmon_socket *socket, const struct cpudb_box_type *type);
int pcmon_box_add_second_bank(struct pcmon_box *box);
void pcmon_box_remove(struct pcmon_box *box);

unsigned int pcmon_box_next_index(const struct pcmon_socket *socket,
				  const struct cpudb_box_type *type);
bool pcmon_machine_has_type(const struct cpudb_box_type *type);

#endif
