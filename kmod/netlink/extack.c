// SPDX-License-Identifier: GPL-2.0-only
/*
 * NL_SET_ERR_MSG_FMT() cuts a message off at 80 bytes, and kernels before 6.2 lack it. Some of our
 * messages are longer, so they are allocated here. The netlink core sends the ACK after the handler
 * and post_doit have returned, and has no callback for that. But it holds its reference to the
 * request until then. So each message holds a second reference, and can be freed once that is the
 * only one left. The next refusal does so, which leaves at most one message for each request that
 * was in progress at the time of the latest refusal.
 */

#include <linux/slab.h>

#include "extack.h"

/**
 * struct message - the text of one extended ACK
 * @list: Its place in the list of messages, which the machine's lock guards.
 * @request: The datagram with the request that was refused. The message holds a reference.
 * @text: The text.
 */
struct message {
	struct list_head list;
	struct sk_buff *request;
	char text[];
};

static LIST_HEAD(messages);

/*
 * Frees the messages whose ACKs have been sent. A datagram can hold several requests, which are
 * answered in order, so that includes an earlier message for the datagram that is being handled.
 */
static void free_sent_messages(const struct sk_buff *handled)
{
	struct message *message, *next;

	list_for_each_entry_safe(message, next, &messages, list) {
		if (message->request != handled && skb_shared(message->request))
			continue;
		list_del(&message->list);
		consume_skb(message->request);
		kfree(message);
	}
}

void pcmon_extack_prepare(struct genl_info *info, struct sk_buff *request)
{
	info->user_ptr[0] = request;
}

void pcmon_extack_format(struct genl_info *info, const struct nlattr *attr, const char *format, ...)
{
	struct sk_buff *request = info->user_ptr[0];
	struct message *message;
	va_list args;
	size_t size;

	va_start(args, format);
	size = vsnprintf(NULL, 0, format, args) + 1;
	va_end(args);

	free_sent_messages(request);
	message = kmalloc(struct_size(message, text, size), GFP_KERNEL);
	if (!message) {
		NL_SET_ERR_MSG_ATTR(info->extack, attr, "there is no memory to say why");
		return;
	}
	va_start(args, format);
	vsnprintf(message->text, size, format, args);
	va_end(args);
	message->request = skb_get(request);
	list_add(&message->list, &messages);

	info->extack->_msg = message->text;
	NL_SET_BAD_ATTR(info->extack, attr);
}

/* Every ACK has been sent by now, even if the core has not yet dropped some request. */
void pcmon_extack_exit(void)
{
	while (!list_empty(&messages))
		free_sent_messages(list_first_entry(&messages, struct message, list)->request);
}
