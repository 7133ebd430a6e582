// SPDX-License-Identifier: GPL-2.0-only
/*
 * bad-requests SEED COUNT: sends the module, and no other family, that many random requests. Each
 * is built plausible, and about half are then damaged. Prints a line for each command number, with
 * 0 for all the unknown ones: COMMAND ACCEPTED REFUSED UNANSWERED.
 */
#include <stdio.h>
#include <unistd.h>

#include "family.h"

#define PICK(array) ((array)[below(COUNT_OF(array))])
#define LAST_COMMAND PCMON_CMD_MEASURE_MAP
#define MOST_OWNED 3
#define MS 1000000ULL

struct words {
	char *items[256];
	size_t count;
};

static struct client client;
static struct request request;
static int family;
static struct words metrics, box_types;
static uint32_t last_node;
static uint64_t owned[MOST_OWNED + 1];
static size_t owned_count;

static bool one_in(unsigned int odds)
{
	return !below(odds);
}

static uint64_t any_u64(void)
{
	return (uint64_t)random() << 33 ^ (uint64_t)random() << 16 ^ random();
}

/* At or beside a power of two, where arithmetic goes wrong. */
static uint64_t edge(void)
{
	return (one_in(8) ? 0 : 1ULL << below(64)) + below(3) - 1;
}

static void learn_word(struct words *words, const char *word)
{
	for (size_t i = 0; word && i < words->count; i++)
		if (!strcmp(words->items[i], word))
			return;
	if (word && words->count < COUNT_OF(words->items))
		words->items[words->count++] = strdup(word);
}

static void learn(const struct message *message)
{
	if (message->generic.cmd == PCMON_CMD_GET_METRICS) {
		learn_word(&metrics, find(message, PCMON_A_METRIC_NAME));
	} else {
		learn_word(&box_types, find(message, PCMON_A_NODE_BOX_TYPE));
		last_node++;
	}
}

static void note_subscription(const struct message *message)
{
	if (message->generic.cmd == PCMON_CMD_SUBSCRIBE)
		memcpy(&owned[owned_count++], find(message, PCMON_A_SUB_ID), sizeof(*owned));
}

static void put_raw_event(void)
{
	/* A few codes, since only those have constraints; and then one or two other bits. */
	uint64_t config = below(256) | (one_in(2) ? below(256) << 8 : 256U << below(8));

	while (one_in(3))
		config |= 1ULL << below(64);
	/* The programmable types come first. */
	put_string(&request, PCMON_A_REQUEST_BOX_TYPE,
		   box_types.items[below(one_in(8) || box_types.count < 4 ? box_types.count : 4)]);
	put_u64(&request, PCMON_A_REQUEST_CONFIG, config);
	if (one_in(6))
		put_u64(&request, PCMON_A_REQUEST_FILTER, 1ULL << below(64));
	if (one_in(12))
		put_u64(&request, PCMON_A_REQUEST_FILTER_MASK, edge());
	if (one_in(4))
		put_u32(&request, PCMON_A_REQUEST_COUNTERS, below(17));
	if (one_in(4))
		put_u32(&request, PCMON_A_REQUEST_GROUP, 1 + below(2));
}

static void put_request(bool raw, bool pinned, bool peaks)
{
	struct nlattr *nest = open_nest(&request, PCMON_A_SUB_REQUEST);

	if (raw)
		put_raw_event();
	else
		put_string(&request, PCMON_A_REQUEST_METRIC, metrics.items[below(metrics.count)]);
	if (pinned || one_in(2))
		put_u32(&request, PCMON_A_REQUEST_MODE, pinned ? PCMON_MODE_PINNED : below(3));
	if (peaks)
		put_flag(&request, PCMON_A_REQUEST_PEAKS);
	for (unsigned int left = one_in(500) ? 250 + below(10) : below(3); left; left--)
		put_u32(&request, PCMON_A_REQUEST_NODE, 1 + below(last_node));
	close_nest(&request, nest);
}

static void put_thresholds(void)
{
	for (unsigned int left = one_in(500) ? 2044 + below(10) : below(3); left; left--) {
		struct nlattr *nest = open_nest(&request, PCMON_A_SUB_THRESHOLD);

		if (one_in(2))
			put_u32(&request, PCMON_A_THRESHOLD_NODE, below(last_node));
		put_u64(&request, PCMON_A_THRESHOLD_RATE, edge() >> 15);
		close_nest(&request, nest);
	}
}

static void put_subscription(void)
{
	static const uint64_t intervals[] = { 20000,	MS,	   MS + 1,    7 * MS,
					      100 * MS, 1000 * MS, 2000 * MS, 604800000 * MS };
	uint64_t interval = one_in(10) ? edge() : PICK(intervals);
	bool fast = interval < MS, batch = fast || one_in(6), peaks = !batch && one_in(5);

	put_u64(&request, PCMON_A_SUB_INTERVAL, interval);
	if (batch)
		put_u64(&request, PCMON_A_SUB_BATCH, one_in(8) ? edge() : MS << below(10));
	if (peaks) {
		put_u64(&request, PCMON_A_SUB_RESOLUTION,
			one_in(8) ? edge() : MS / (1 + below(10)));
		put_thresholds();
	}
	if (one_in(4))
		put_flag(&request, PCMON_A_SUB_SPLIT);
	if (one_in(500))
		for (unsigned int left = 125 + below(6); left; left--)
			put_request(false, false, false);
	else
		do
			put_request(one_in(3), fast, peaks && one_in(2));
		while (one_in(3));
}

/* The ids of others are small numbers. */
static void put_id(void)
{
	put_u64(&request, PCMON_A_SUB_ID,
		owned_count && !one_in(8) ? owned[below(owned_count)] : below(4));
}

static void build(void)
{
	int command = one_in(4) ? PCMON_CMD_SUBSCRIBE : 1 + (int)below(LAST_COMMAND);

	begin(&request, family, command, 0);
	switch (command) {
	case PCMON_CMD_SUBSCRIBE:
		put_subscription();
		break;
	case PCMON_CMD_SET_THRESHOLDS:
		put_id();
		put_thresholds();
		break;
	case PCMON_CMD_UNSUBSCRIBE:
	case PCMON_CMD_REQUEST_SAMPLE:
		put_id();
		break;
	case PCMON_CMD_RESET:
		if (!one_in(8))
			put_u32(&request, PCMON_A_BOX_NODE, below(last_node + 2));
		break;
	case PCMON_CMD_MEASURE_MAP:
		if (one_in(4))
			put_flag(&request, PCMON_A_MAP_AGAIN);
		if (one_in(2))
			put_u32(&request, PCMON_A_MAP_NODE, below(last_node + 2));
		break;
	case PCMON_CMD_GET_NODES:
	case PCMON_CMD_GET_METRICS:
	case PCMON_CMD_GET_SUBSCRIPTIONS:
	case PCMON_CMD_GET_SAMPLERS:
	case PCMON_CMD_GET_BOXES:
		request.header.nlmsg_flags |= NLM_F_DUMP;
		break;
	default:
		break;
	}
}

/* Any attribute at any depth, of a request that is still whole; or NULL. */
static struct nlattr *any_attribute(void)
{
	struct nlattr *chosen = NULL;
	unsigned int seen = 0;

	for (char *at = request.attributes; at < end_of(&request);) {
		struct nlattr *attribute = (struct nlattr *)at;

		if (one_in(++seen))
			chosen = attribute;
		at += attribute->nla_type & NLA_F_NESTED ? NLA_HDRLEN :
							   NLA_ALIGN(attribute->nla_len);
	}
	return chosen;
}

static void damage_attribute(struct nlattr *attribute)
{
	size_t size = attribute->nla_len - NLA_HDRLEN;
	uint64_t value = one_in(2) ? edge() : any_u64();

	switch (below(6)) {
	case 0:
		attribute->nla_len = one_in(2) ? attribute->nla_len + below(9) - 4 : edge();
		break;
	case 1:
		attribute->nla_type = (attribute->nla_type & NLA_F_NESTED) | below(20);
		break;
	case 2:
		attribute->nla_type ^= 1 << below(16);
		break;
	case 3:
		put(&request, attribute->nla_type, attribute + 1, size);
		break;
	default:
		memcpy(attribute + 1, &value, size < sizeof(value) ? size : sizeof(value));
	}
}

static void put_deep_nest(void)
{
	unsigned int depth = 1 + below(40);
	int type = one_in(2) ? PCMON_A_SUB_REQUEST : (int)below(20);

	while (depth--)
		open_nest(&request, type)->nla_len += depth * NLA_HDRLEN;
}

static void put_noise(void)
{
	request.header.nlmsg_len = HEADERS_SIZE;
	for (unsigned int left = below(200); left; left--) {
		*end_of(&request) = (char)(one_in(2) ? below(16) : below(256));
		request.header.nlmsg_len++;
	}
}

static void damage_message(void)
{
	const uint64_t value = edge();

	switch (below(9)) {
	case 0:
		request.header.nlmsg_flags ^= 1 << below(16);
		break;
	case 1:
		request.header.nlmsg_flags ^= NLM_F_DUMP;
		break;
	case 2:
		request.generic.cmd = below(one_in(2) ? LAST_COMMAND + 2 : 256);
		break;
	case 3:
		request.generic.version = below(256);
		request.generic.reserved = below(2) << below(16);
		break;
	case 4:
		request.header.nlmsg_len -= below(request.header.nlmsg_len - NLMSG_HDRLEN + 1);
		break;
	case 5:
		put(&request, (int)below(20), &value, below(sizeof(value) + 1));
		break;
	case 6:
		put_deep_nest();
		break;
	default:
		put_noise();
	}
}

/* Returns how many bytes to send. Any beyond the message's length could address another family. */
static size_t damage(void)
{
	struct nlattr *attribute = any_attribute();

	if (attribute && one_in(2))
		damage_attribute(attribute);
	else
		damage_message();
	return request.header.nlmsg_len - (one_in(50) ? below(NLMSG_HDRLEN) : 0);
}

/* Leaves its subscriptions, and sometimes half a dump, to the module. */
static void reconnect(void)
{
	if (one_in(2)) {
		begin(&request, family, PCMON_CMD_GET_NODES, NLM_F_DUMP);
		transmit(&client, &request, request.header.nlmsg_len);
	}
	close(client.fd);
	open_client(&client);
	owned_count = 0;
}

static void drop_oldest(void)
{
	begin(&request, family, PCMON_CMD_UNSUBSCRIBE, 0);
	put_u64(&request, PCMON_A_SUB_ID, owned[0]);
	memmove(owned, owned + 1, --owned_count * sizeof(*owned));
	if (call(&client, &request, NULL) == NO_ANSWER)
		reconnect();
}

static void prepare(void)
{
	open_client(&client);
	family = find_family(&client, &request);
	if (!family)
		errx(EXIT_FAILURE, "pcmon is not loaded");
	for (int command = PCMON_CMD_GET_NODES; command <= PCMON_CMD_GET_METRICS; command++) {
		begin(&request, family, command, NLM_F_DUMP);
		if (call(&client, &request, learn))
			errx(EXIT_FAILURE, "cannot dump command %d", command);
	}
}

int main(int argc, char **argv)
{
	unsigned long outcomes[LAST_COMMAND + 1][3] = { 0 };

	if (argc != 3)
		errx(EXIT_FAILURE, "usage: bad-requests SEED COUNT");
	srandom(strtoul(argv[1], NULL, 10));
	prepare();
	for (unsigned long left = strtoul(argv[2], NULL, 10); left; left--) {
		int command, answer;

		build();
		transmit(&client, &request, one_in(2) ? damage() : request.header.nlmsg_len);
		command = request.generic.cmd > LAST_COMMAND ? 0 : request.generic.cmd;
		answer = await_answer(&client, note_subscription);
		/* Without this flag nothing is done, though an ACK comes. */
		if (!(request.header.nlmsg_flags & NLM_F_REQUEST))
			answer = NO_ANSWER;
		outcomes[command][answer == NO_ANSWER ? 2 : answer < 0]++;
		if (one_in(200))
			reconnect();
		else if (owned_count > MOST_OWNED)
			drop_oldest();
	}
	for (int command = 0; command <= LAST_COMMAND; command++)
		printf("%d %lu %lu %lu\n", command, outcomes[command][0], outcomes[command][1],
		       outcomes[command][2]);
	return EXIT_SUCCESS;
}
