// SPDX-License-Identifier: GPL-2.0-only
/*
 * NL_SET_ERR_MSG_FMT() cuts a message off at 80 bytes, and kernels before 6.2 lack it. Some of our
 * messages are longer, so they are allocated here. The netlink core would send the ACK after the
 * handler has returned, and has no callback in which the message could then be freed. So the module
 * sends such an ACK itself.
 */

#include <linux/slab.h>

#include "extack.h"

#define MESSAGE(info) ((info)->user_ptr[0])

void pcmon_extack_prepare(struct genl_info *info)
{
	MESSAGE(info) = NULL;
}

void pcmon_extack_format(struct genl_info *info, const struct nlattr *attr, const char *format, ...)
{
	va_list args;

	kfree(MESSAGE(info));
	va_start(args, format);
	MESSAGE(info) = kvasprintf(GFP_KERNEL, format, args);
	va_end(args);
	if (!MESSAGE(info)) {
		NL_SET_ERR_MSG_ATTR(info->extack, attr, "there is no memory to say why");
		return;
	}
	info->extack->_msg = MESSAGE(info);
	NL_SET_BAD_ATTR(info->extack, attr);
}

int pcmon_extack_finish(struct sk_buff *request, struct genl_info *info, int err)
{
	if (!MESSAGE(info))
		return err;
	netlink_ack(request, (struct nlmsghdr *)info->nlhdr, err, info->extack);
	info->extack->_msg = NULL;
	kfree(MESSAGE(info));

	/* To netlink_rcv_skb(), this error means that the request needs no further ACK. */
	return -EINTR;
}
