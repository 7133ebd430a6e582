/* SPDX-License-Identifier: GPL-2.0-only */
/* What can change while the machine runs: the devices that are plugged in, and their links. */
#ifndef XEONSIM_SLOTS_H
#define XEONSIM_SLOTS_H

#include "pcie.h"

struct sim_device;

/* A link, and what is at its lower end. */
struct sim_slot {
	struct list_head list;
	struct sim_function *port, *function;
	const struct sim_function *top; /* the port on the root bus that leads here */
	struct sim_device *device; /* the first of a card; NULL for a bridge, which must stay */
	struct sim_link ability; /* of both ends */
	struct sim_link boot_link;
	bool boot_absent;
};

#define sim_for_each_on_card(device, slot) \
	for (device = (slot)->device; device; device = device->next_on_card)

/* Keeps a copy of @slot, in its state at boot. Returns NULL if @request has failed. */
struct sim_slot *sim_slot_register(struct sim_request *request, const struct sim_slot *slot);
/* Enables the virtual functions, once Linux knows the physical ones. */
void sim_slots_start(void);
void sim_slots_reset(void);

/* The commands. */
void sim_slot_add(struct sim_request *request);
void sim_slot_remove(struct sim_request *request);
void sim_slot_retrain(struct sim_request *request);
void sim_slot_set_payload(struct sim_request *request);
void sim_slot_set_read_request(struct sim_request *request);
void sim_slot_set_acs(struct sim_request *request);

#endif
