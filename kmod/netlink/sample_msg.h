/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes samples as netlink messages and sends them. Only a subscription's delivery calls this. */
#ifndef PCMON_SAMPLE_MSG_H
#define PCMON_SAMPLE_MSG_H

#include <net/netlink.h>

#include "subscription/reader.h"

/**
 * struct pcmon_sample_msg - the datagram that is being written for one reader
 * @reader: The reader, whose counts of sent and lost samples are kept up to date here.
 * @sock: Its socket.
 * @skb: The datagram, or NULL. It holds one part of a sample or, with batches, as many as fit.
 * @samples: How many samples end in the datagram.
 * @header: Its last message while deltas may still be added to that, or else NULL.
 * @deltas: The STEPS attribute of that message, or NULL if it has none yet.
 * @delta_size: The size of one delta, in bytes.
 * @sequence: The number of the latest sample. A delta can follow only if the next sample agrees
 *	with this member and those below.
 * @time: The time of the latest sample.
 * @period: Its period.
 * @flags: Its flags.
 * @generation: Its version of the topology.
 * @answered: How many sample requests it has answered.
 */
struct pcmon_sample_msg {
	struct pcmon_reader *reader;
	struct sock *sock;
	struct sk_buff *skb;
	unsigned int samples;
	struct nlmsghdr *header;
	struct nlattr *deltas;
	unsigned int delta_size;

	u64 sequence;
	u64 time;
	u64 period;
	u32 flags;
	u32 generation;
	u32 answered;
};

int pcmon_sample_msg_add(struct pcmon_sample_msg *msg, const struct pcmon_sample *sample);
int pcmon_sample_msg_send(struct pcmon_sample_msg *msg);

#endif
