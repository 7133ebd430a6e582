// SPDX-License-Identifier: GPL-2.0-only
/*
 * The decoding of the module's messages, and the pairing of samples. The messages are built with
 * libnl, which shares no code with the decoder.
 */
#include <criterion/criterion.h>
#include <netlink/genl/genl.h>

#include "fixtures.h"
#include "netlink/schemas.h"
#include "netlink/stream.h"

#define ID 5

static const struct backend_config config = { .request_count = 1 };
static struct sample_builder builder;
static struct stream stream;

static void set_up(void)
{
	sample_builder_init(&builder, 0, 0);
	stream = (struct stream){ .id = ID, .config = &config, .builder = &builder };
}

static void tear_down(void)
{
	sample_builder_release(&builder);
}

TestSuite(stream, .init = set_up, .fini = tear_down);

static struct nl_msg *new_message(int command)
{
	struct nl_msg *message = nlmsg_alloc();

	genlmsg_put(message, 0, 0, 40, 0, 0, command, 1);
	return message;
}

/* A part with one series. Sample n comes at n seconds, with a count of 10 n. */
static struct nl_msg *new_part(uint64_t sequence, uint32_t part, uint32_t parts, uint32_t node)
{
	struct nl_msg *message = new_message(PCMON_CMD_SAMPLE);
	struct nlattr *nest;

	nla_put_u64(message, PCMON_A_SAMPLE_SUBSCRIPTION, ID);
	nla_put_u64(message, PCMON_A_SAMPLE_SEQUENCE, sequence);
	nla_put_u32(message, PCMON_A_SAMPLE_PART, part);
	nla_put_u32(message, PCMON_A_SAMPLE_PARTS, parts);
	nla_put_u64(message, PCMON_A_SAMPLE_TIME, sequence * SECOND);
	nla_put_string(message, 1000, "from a module yet to come");
	nest = nla_nest_start(message, PCMON_A_SAMPLE_SERIES);
	nla_put_u32(message, PCMON_A_SERIES_REQUEST, 0);
	nla_put_u32(message, PCMON_A_SERIES_NODE, node);
	nla_put_u32(message, PCMON_A_SERIES_COUNTERS, 1);
	nla_put_u64(message, PCMON_A_SERIES_COUNT, 10 * sequence);
	nla_put_u64(message, PCMON_A_SERIES_ESTIMATE, 10 * sequence);
	nla_put_u64(message, PCMON_A_SERIES_WANTED, sequence * SECOND);
	nla_put_u64(message, PCMON_A_SERIES_COUNTED, sequence * SECOND);
	nla_nest_end(message, nest);
	return message;
}

/* Decodes a copy of exactly @size bytes, so that ASan catches any read past the end. */
static int decode_bytes(const void *bytes, size_t size)
{
	char *copy = memcpy(malloc(size), bytes, size);
	struct span rest = { copy, size };
	struct message message;
	int result = wire_next_message(&rest, &message);

	if (!result)
		result = stream_decode(&stream, &message);
	free(copy);
	return result;
}

static int decode(struct nl_msg *message)
{
	int result = decode_bytes(nlmsg_hdr(message), nlmsg_hdr(message)->nlmsg_len);

	nlmsg_free(message);
	return result;
}

Test(stream, a_sample_with_a_part_missing_is_lost_but_not_its_counts)
{
	const struct pcmon_sample *sample = &builder.sample;

	cr_assert_eq(decode(new_part(1, 0, 2, 7)), 0);
	cr_assert_eq(decode(new_part(1, 1, 2, 8)), 1);
	cr_assert(sample->series_count == 2 && sample->lost == 0);
	cr_assert_eq(decode(new_part(2, 0, 2, 7)), 0);
	cr_assert_eq(decode(new_part(3, 1, 2, 8)), 0);
	cr_assert_eq(decode(new_part(4, 0, 2, 7)), 0);
	cr_assert_eq(decode(new_part(4, 1, 2, 8)), 1);
	cr_assert(sample->lost == 2 && sample->layout == 1 && sample->series_count == 2);
	cr_assert(sample->start_ns == SECOND && sample->end_ns == 4 * SECOND);
	cr_assert(sample->series[1]->before.count == 10 && sample->series[1]->now.count == 40);
	cr_assert_eq(sample->series[1]->age_ns, 4 * SECOND);
}

static struct nl_msg *with_deltas(struct nl_msg *message, const uint32_t *words, size_t count)
{
	nla_put(message, PCMON_A_SAMPLE_STEPS, (int)(count * sizeof(*words)), words);
	return message;
}

Test(stream, deltas_are_samples_of_their_own)
{
	static const uint32_t words[] = { 20000, 3, 19990, 20000, UINT32_MAX, 20010 };
	struct nl_msg *message = with_deltas(new_part(2, 0, 1, 7), words, ARRAY_SIZE(words));
	struct span rest = { (char *)nlmsg_hdr(message), nlmsg_hdr(message)->nlmsg_len };
	const struct pcmon_sample *sample = &builder.sample;
	const struct pcmon_series *series;
	struct message parsed;

	cr_assert(!wire_next_message(&rest, &parsed) && stream_decode(&stream, &parsed) == 1);
	cr_assert_eq(sample->lost, 1);
	sample_apply_delta(&builder);
	sample_apply_delta(&builder);
	series = sample->series[0];
	cr_assert(!builder.delta_count && sample->sequence == 4 && !sample->lost);
	cr_assert(sample->start_ns == 2 * SECOND + 20000 && sample->end_ns == 2 * SECOND + 40000);
	cr_assert(series->before.estimate == 23 && series->now.count == 23 + (uint64_t)UINT32_MAX);
	cr_assert_eq(series->now.counted_ns - series->before.wanted_ns, 20010);
	nlmsg_free(message);
}

Test(stream, deltas_that_do_not_fit_their_sample_are_refused)
{
	static const uint32_t words[] = { 1, 2, 3, 4 };

	cr_assert_eq(decode(with_deltas(new_part(1, 0, 1, 7), words, 4)), -EBADMSG);
	cr_assert_eq(decode(with_deltas(new_part(1, 0, 2, 7), words, 3)), -EBADMSG);
	cr_assert_eq(builder.delta_count, 0);
}

Test(stream, series_appear_move_and_vanish)
{
	const struct pcmon_sample *sample = &builder.sample;

	decode(new_part(1, 0, 1, 7));
	decode(new_part(2, 0, 2, 6));
	decode(new_part(2, 1, 2, 7));
	cr_assert(sample->layout == 2 && sample->vanished == 0);
	cr_assert(sample->series[0]->before.count == 0 && sample->series[1]->before.count == 10);
	decode(new_part(3, 0, 1, 6));
	cr_assert(sample->layout == 3 && sample->vanished == 1 &&
		  sample->series[0]->before.count == 20);
}

Test(stream, an_absent_attribute_keeps_nothing_from_an_earlier_sample)
{
	struct nl_msg *message = new_part(1, 0, 1, 7);
	struct nlattr *nest =
		nlmsg_find_attr(nlmsg_hdr(message), GENL_HDRLEN, PCMON_A_SAMPLE_SERIES);
	const struct pcmon_series *series;

	nla_put_u64(message, PCMON_A_SERIES_DISTURBED, 1);
	nla_put_u64(message, PCMON_A_SERIES_UNSCHEDULED, 1);
	nla_put_u64(message, PCMON_A_SERIES_LEVEL, 1);
	nla_put_u32(message, PCMON_A_SERIES_REASON, PCMON_REASON_FROZEN);
	nla_put_u32(message, PCMON_A_SERIES_DISTURBANCE, PCMON_REASON_FROZEN);
	nla_nest_end(message, nest);
	cr_assert(decode(message) == 1 && builder.sample.series[0]->level == 1);

	/* The third sample reuses the memory of the first. */
	decode(new_part(2, 0, 1, 7));
	decode(new_part(3, 0, 1, 8));
	series = builder.sample.series[0];
	cr_assert(!series->now.disturbed_ns && !series->unscheduled_ns && !series->level);
	cr_assert(!series->reason && !series->disturbance && !series->before.count);
}

/* Adds a series whose attributes are those that the module always sends, and in its order. */
static struct nlattr *add_usual_series(struct nl_msg *message, uint32_t node)
{
	struct nlattr *nest = nla_nest_start(message, PCMON_A_SAMPLE_SERIES);

	nla_put_u32(message, PCMON_A_SERIES_REQUEST, 0);
	nla_put_u32(message, PCMON_A_SERIES_NODE, node);
	nla_put_u32(message, PCMON_A_SERIES_COUNTERS, 1);
	for (int type = PCMON_A_SERIES_COUNT; type <= PCMON_A_SERIES_DISTURBED; type++)
		nla_put_u64(message, type, 100 * node + type);
	nla_nest_end(message, nest);
	return nest;
}

Test(stream, a_run_of_series_ends_at_a_longer_one_or_at_a_cut)
{
	struct nl_msg *message = new_part(1, 0, 1, 0);
	struct nlmsghdr *header = nlmsg_hdr(message);

	for (uint32_t node = 1; node <= 5; node++) {
		struct nlattr *nest = add_usual_series(message, node);

		if (node == 3)
			nla_put_u64(message, PCMON_A_SERIES_LEVEL, 42);
		nla_nest_end(message, nest);
	}
	header->nlmsg_len -= NLA_ALIGNTO;
	cr_assert_eq(decode_bytes(header, header->nlmsg_len), -EBADMSG);
	header->nlmsg_len += NLA_ALIGNTO;
	cr_assert(decode(message) == 1 && builder.sample.series_count == 6);
	for (uint32_t node = 1; node <= 5; node++) {
		const struct pcmon_series *series = builder.sample.series[node];

		cr_assert(series->node == node && series->level == (node == 3 ? 42 : 0));
		cr_assert_eq(series->now.count, 100 * node + PCMON_A_SERIES_COUNT);
		cr_assert_eq(series->now.disturbed_ns, 100 * node + PCMON_A_SERIES_DISTURBED);
	}
}

Test(stream, only_the_first_sample_after_the_latest_request_answers_it)
{
	static const uint32_t answered[] = { 0, 1, 2, 2 };

	stream.samples_requested = 2;
	stream.awaits_answer = true;
	for (size_t i = 0; i < ARRAY_SIZE(answered); i++) {
		struct nl_msg *message = new_part(i + 1, 0, 1, 7);

		nla_put_u32(message, PCMON_A_SAMPLE_ANSWERED, answered[i]);
		decode(message);
		cr_assert_eq(builder.sample.requested, i == 2);
	}
}

Test(stream, the_end_says_why)
{
	struct nl_msg *message = new_message(PCMON_CMD_END);

	nla_put_u64(message, PCMON_A_END_SUBSCRIPTION, ID);
	nla_put_u32(message, PCMON_A_END_CAUSE, PCMON_END_UNLOAD);
	cr_assert_eq(decode(message), -ESHUTDOWN);
	cr_assert(strstr(pcmon_last_error(), "unloaded"));
}

static struct nl_msg *new_refusal(const char *text)
{
	struct nl_msg *message = nlmsg_alloc_simple(NLMSG_ERROR, NLM_F_CAPPED | NLM_F_ACK_TLVS);
	struct nlmsgerr error = { .error = -EBUSY };

	nlmsg_append(message, &error, sizeof(error), NLMSG_ALIGNTO);
	nla_put_string(message, NLMSGERR_ATTR_MSG, text);
	return message;
}

Test(stream, a_refusal_keeps_its_errno_and_its_text)
{
	cr_assert_eq(decode(new_refusal("100%s pinned")), -EBUSY);
	cr_assert_str_eq(pcmon_last_error(), "100%s pinned");
}

Test(stream, a_refusal_with_an_empty_text_gets_one)
{
	cr_assert_eq(decode(new_refusal("")), -EBUSY);
	cr_assert(strstr(pcmon_last_error(), "refused"));
}

Test(stream, no_cut_or_changed_byte_is_unsafe)
{
	struct nl_msg *message = new_part(1, 0, 1, 7);
	struct nlmsghdr *header = nlmsg_hdr(message);
	unsigned char *bytes = (unsigned char *)header;
	size_t size = header->nlmsg_len;

	for (size_t i = 0; i < size; i++) {
		for (int change = 0; change < 256; change++) {
			bytes[i]++;
			cr_assert_leq(decode_bytes(bytes, size), 1);
			tear_down();
			set_up();
		}
	}
	for (size_t cut = 1; cut < size; cut++)
		cr_assert_eq(decode_bytes(bytes, cut), -EBADMSG);
	cr_assert_eq(decode(message), 1);
}

Test(stream, a_record_outlives_its_message)
{
	struct nl_msg *message = new_message(PCMON_CMD_GET_NODES);
	struct message parsed;
	struct pcmon_node *node;
	struct span rest;

	nla_put_u32(message, PCMON_A_NODE_ID, 3);
	nla_put_u32(message, PCMON_A_NODE_SCOPE, PCMON_SCOPE_STACK);
	nla_put_string(message, PCMON_A_NODE_NAME, "PCIe0");
	nla_put_u32(message, PCMON_A_NODE_PCI_BUS, 0);
	rest = (struct span){ (char *)nlmsg_hdr(message), nlmsg_hdr(message)->nlmsg_len };
	cr_assert_eq(wire_next_message(&rest, &parsed), 0);
	cr_assert_eq(wire_new_record(&node_schema, parsed.attributes, (void **)&node), 0);
	nlmsg_free(message);
	cr_assert_str_eq(node->name, "PCIe0");
	cr_assert(PCMON_HAS(node, PCMON_A_NODE_PCI_BUS) &&
		  !PCMON_HAS(node, PCMON_A_NODE_PCI_DEVFN));
	free(node);
}
