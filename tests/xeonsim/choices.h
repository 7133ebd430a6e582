/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where Xeons differ, or nobody knows what they do, a test chooses what the model does.
 * The first option of each choice is the default.
 */
#ifndef XEONSIM_CHOICES_H
#define XEONSIM_CHOICES_H

#include "request.h"

struct sim_socket;

enum sim_choice {
	SIM_NO_CHOICE, /* its option is always 0 */
	SIM_CHOICE_PEER_READS,
	SIM_CHOICE_PEER_ROUTE,
	SIM_CHOICE_REQUEST_PARTS,
	SIM_CHOICE_FREE_RUNNING_PEERS,
	SIM_CHOICES
};

/* clang-format off */
enum { SIM_PEER_READS_AS_LISTED, SIM_PEER_READS_REQUESTS_ONLY };
enum { SIM_PEER_LOCAL, SIM_PEER_REMOTE, SIM_PEER_CONFINED };
enum { SIM_REQUESTS_OF_EACH_PART, SIM_REQUESTS_OF_ALL_PARTS };
enum { SIM_PEERS_COUNTED, SIM_PEERS_IGNORED };
/* clang-format on */

/* The caller holds the socket's lock, or is a command. */
unsigned int sim_chosen(const struct sim_socket *socket, enum sim_choice choice);

void sim_choose(struct sim_request *request);
void sim_choices_reset(struct sim_request *request);

#endif
