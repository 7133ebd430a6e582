/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decodes the messages that the module sends to one subscription: samples, links and its end. */
#ifndef PCMON_NETLINK_STREAM_H
#define PCMON_NETLINK_STREAM_H

#include "backend.h"
#include "netlink/wire.h"

struct stream {
	const struct backend_config *config;
	struct sample_builder *builder; /* receives the decoded samples */

	/* From the reply to PCMON_CMD_SUBSCRIBE. */
	uint64_t id, instance, resolution_ns, delay_ns;

	/* A large sample comes in several messages, which the protocol calls its parts. */
	uint64_t partial_sequence; /* the sample whose parts are being collected */
	uint32_t next_part; /* the part of that sample that must come next */

	uint32_t samples_requested; /* how often PCMON_CMD_REQUEST_SAMPLE has been sent */
	bool awaits_answer; /* no sample has answered the latest of those requests yet */

	bool ended; /* the module has ended the subscription */
	uint32_t end_cause; /* enum pcmon_end_cause */
};

/* Initialises @stream and @builder from the attributes of the reply to PCMON_CMD_SUBSCRIBE. */
int stream_start(struct stream *stream, struct span attributes, const struct backend_config *config,
		 struct sample_builder *builder);
/* Returns 1 if @message completes a sample, 0 if it does not, or a negative errno. */
int stream_decode(struct stream *stream, const struct message *message);
/* Fails with -ESHUTDOWN and a message that says why the module ended the subscription. */
int stream_fail_ended(const struct stream *stream);

#endif
