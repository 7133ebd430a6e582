// SPDX-License-Identifier: GPL-2.0-only

#include "upi.h"

#define UPI_LINK_STATE 0x120
#define UPI_TRAINED BIT(4)

#define LINK_BYTES(id, meaning)                                                       \
	const struct cpudb_metric pcmon_upi_##id = { "upi_" #id, "upi", "B", meaning, \
						     PCMON_SCOPE_LINK }

LINK_BYTES(data_in, "data received from another socket, without the protocol's own traffic");
LINK_BYTES(traffic_out, "data and protocol traffic sent to another socket");
LINK_BYTES(capacity, "what the link could carry each way, from its clock");

const struct cpudb_event pcmon_upi_events[] = {
	{ UPI_DATA_IN },
	{ UPI_TRAFFIC_OUT },
	{ UPI_CAPACITY },
	{},
};

const struct cpudb_event pcmon_upi_events_but_data_in[] = {
	{ UPI_TRAFFIC_OUT },
	{ UPI_CAPACITY },
	{},
};

/*
 * No register is known to say whether a QPI link leads anywhere, so each has no capacity until it
 * is seen awake. A link that the part lacks may have a box that ignores writes.
 */
int pcmon_qpi_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *set)
{
	int err = pcmon_functions_probe(socket, set);
	struct pcmon_box *box;

	pcmon_for_each_box(box, socket) {
		if (box->type == set->type && box->function) {
			box->checks.link_unused = true;
			box->may_be_absent = true;
		}
	}
	return err;
}

/* Returns whether the link says that it is trained, or a negative error. */
static int read_trained(const struct pcmon_box *box)
{
	u32 state;
	int err = pcmon_read_config(box->function, UPI_LINK_STATE, &state);

	return err ? err : !!(state & UPI_TRAINED);
}

/*
 * Leaves out the links that are not trained. The register that tells is believed only where it
 * shows one that is, since no source has it after Emerald Rapids. Elsewhere, links are as on QPI.
 */
int pcmon_upi_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *set)
{
	int err = pcmon_qpi_probe(socket, set);
	struct pcmon_box *box, *next;
	bool any_trained = false;

	pcmon_for_each_box(box, socket) {
		if (box->type == set->type && box->function && read_trained(box) > 0) {
			box->checks.link_unused = false;
			box->may_be_absent = false;
			any_trained = true;
		}
	}
	list_for_each_entry_safe(box, next, &socket->boxes, list)
		if (any_trained && box->type == set->type && box->function && !read_trained(box))
			pcmon_box_remove(box);
	return err;
}
