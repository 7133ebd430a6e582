/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes samples into datagrams and sends them. Process context; it never waits for the reader. */
#ifndef PCMON_PARCEL_H
#define PCMON_PARCEL_H

#include "subscription/collector.h"

struct nlattr;
struct nlmsghdr;
struct sk_buff;

/* One datagram: a part of a sample or, for a subscriber that takes batches, as many as fit. */
struct pcmon_parcel {
	struct pcmon_subscription *sub;
	struct sk_buff *skb; /* NULL while it is empty */
	unsigned int samples; /* that end in it */

	/* Its last message, while steps may be added to that, and the last sample in it. */
	struct nlmsghdr *message;
	struct nlattr *steps;
	unsigned int step_size;
	u64 sequence;
	u64 time;
	u64 period;
	u32 flags;
	u32 generation;
	u32 answered;
};

/* Adds the oldest record of every feed as one sample. Only a batch waits to be sent. */
int pcmon_parcel_add(struct pcmon_parcel *parcel, const struct pcmon_record *head);
bool pcmon_parcel_has_room(const struct pcmon_subscription *sub);
int pcmon_parcel_send(struct pcmon_parcel *parcel);
void pcmon_parcel_send_end(struct pcmon_subscription *sub, enum pcmon_end_cause cause);
int pcmon_send_to_subscriber(struct pcmon_subscription *sub, struct sk_buff *skb);

#endif
