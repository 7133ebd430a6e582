/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a session remembers of each port from sample to sample: its link and its devices. A frame's
 * rows take both from here, as they were during the frame and not as they are now.
 */
#ifndef PCMCTL_MODEL_PORTS_H
#define PCMCTL_MODEL_PORTS_H

#include "filter.h"
#include "link_history.h"

#define STILL_PRESENT UINT32_MAX

struct port_device {
	struct device device;
	uint32_t node;
	/* It was present from the topology's generation @from up to, but not in, @until. */
	uint32_t from, until;
	bool chosen; /* the filter chose it, or no device was chosen */
	bool listed; /* it is on the row of the latest frame */
};

/* The sums over one field's samples that a command's totals need. */
struct port_field {
	/*
	 * For a share of the link: its bytes, the time for which they filled the link, and by how
	 * much that time may be too low.
	 */
	double bytes, busy_seconds, doubtful_seconds;
	double left_out; /* the part of the module's total that is not to be shown */
	bool corrected; /* some samples' time above the threshold was only an estimate */
};

/* Whose bytes a frame has on a port that --device chose. */
enum port_owner {
	OWNER_CHOSEN,
	OWNER_MIXED, /* the chosen device's, and those of another that has been in its slot */
	OWNER_OTHER,
};

struct port {
	uint32_t node;
	struct row *row; /* NULL if the port has no row */
	struct port_field *fields;

	struct port_device *devices;
	size_t device_count;
	enum port_owner owner; /* whose bytes the latest frame has */
	bool hidden; /* in the latest frame, it was empty or had no chosen device */

	struct link_history history;
	double rate; /* the highest of its byte metrics in the latest sample, in B/s */
	uint64_t loaded_until_ns; /* a slow link counts as under load until then */
	struct link link; /* the link as the latest frame showed it */
	struct link busy_link; /* the fastest state in which the link has carried bytes */
	uint32_t all_flags; /* the ROW_LINK_* flags of all samples together */
	double threshold_capacity; /* the latest capacity that was not 0 */
};

/* All ports of the machine. It starts zeroed. */
struct ports {
	struct port **items;
	size_t count;
	const struct pcmon_topology *topology; /* the latest, used only to notice a new one */
	uint32_t generation; /* the generation of that topology */
};

/*
 * Takes in a topology, whose links changed between the two times, and says on stderr which chosen
 * devices have gone or returned. @selection may be NULL.
 */
void ports_follow(struct ports *ports, const struct pcmon_topology *topology,
		  const struct node_selection *selection, uint64_t since_ns, uint64_t time_ns);
/* Takes in a change of one link, at or below @node, which happened between the two times. */
void ports_follow_link(struct ports *ports, const struct pcmon_node *node, uint64_t since_ns,
		       uint64_t time_ns);
/* Fills in the models' names, if they were loaded only after the devices were described. */
void ports_name_models(struct ports *ports);
struct port *ports_find(const struct ports *ports, uint32_t node);
void ports_release(struct ports *ports);

/*
 * Gives the port's row the devices that it had in any of these generations, and sets its owner.
 * Returns whether the row has changed.
 */
bool port_list_devices(struct port *port, uint32_t first, uint32_t last);

#endif
