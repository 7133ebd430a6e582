// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the links between sockets. Each is a PCI function, which exists whether or not the link is
 * connected, so these probes also work out which links are in use.
 */

#include "hw/inventory.h"
#include "pci_functions.h"
#include "ubox.h"
#include "upi.h"

#define UPI_LINK_STATE 0x120
#define UPI_TRAINED BIT(4)

/*
 * No register is known that tells whether a QPI link leads anywhere. So each link counts as unused,
 * with no capacity, until it is seen awake. A link that the CPU lacks may still have a PCI
 * function, whose registers ignore writes.
 */
int pcmon_qpi_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	int err = pcmon_pci_functions_probe(socket, probe);
	struct pcmon_box *box;

	pcmon_for_each_box(box, socket) {
		if (box->type == probe->type && box->function) {
			box->checks.link_unused = true;
			box->may_be_absent = true;
		}
	}
	return err;
}

/* Returns 1 if the link reports that it is trained, 0 if it does not, or a negative error. */
static int read_trained(const struct pcmon_box *box)
{
	u32 state;
	int err = pcmon_read_config(box->function, UPI_LINK_STATE, &state);

	if (err)
		return err;
	return !!(state & UPI_TRAINED);
}

/*
 * Leaves out the links that are not trained. The register that tells this is not documented after
 * Emerald Rapids, so it is used only if it shows at least one trained link. Otherwise the links are
 * treated like QPI's.
 */
int pcmon_upi_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	int err = pcmon_qpi_probe(socket, probe);
	struct pcmon_box *box, *next;
	bool any_trained = false;

	pcmon_for_each_box(box, socket) {
		if (box->type == probe->type && box->function && read_trained(box) > 0) {
			box->checks.link_unused = false;
			box->may_be_absent = false;
			any_trained = true;
		}
	}
	list_for_each_entry_safe(box, next, &socket->boxes, list)
		if (any_trained && box->type == probe->type && box->function && !read_trained(box))
			pcmon_box_remove(box);
	return err;
}
