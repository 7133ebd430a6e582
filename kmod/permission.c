// SPDX-License-Identifier: GPL-2.0-only
/* Capabilities and ids are those of the initial user namespace, so root of another has none. */

#include <linux/cred.h>
#include <linux/moduleparam.h>
#include <linux/netlink.h>
#include <net/sock.h>

#include "permission.h"

#define NO_GROUP (-1)

static long reader_group = NO_GROUP;

static int set_reader_group(const char *text, const struct kernel_param *param)
{
	long id;
	int err = kstrtol(text, 10, &id);

	if (err)
		return err;
	if (id < NO_GROUP || id >= U32_MAX)
		return -ERANGE;
	WRITE_ONCE(reader_group, id);
	return 0;
}

static const struct kernel_param_ops group_ops = { .set = set_reader_group, .get = param_get_long };
module_param_cb(reader_group, &group_ops, &reader_group, 0644);
MODULE_PARM_DESC(reader_group,
		 "Id of a group that may read without CAP_PERFMON (default -1, none)");

static bool is_member(const struct cred *cred, kgid_t group)
{
	int i;

	for (i = 0; i < cred->group_info->ngroups; i++)
		if (gid_eq(cred->group_info->gid[i], group))
			return true;
	return gid_eq(cred->egid, group);
}

static bool is_in_reader_group(const struct sk_buff *skb)
{
	const struct file *socket = NETLINK_CB(skb).sk->sk_socket->file;
	long id = READ_ONCE(reader_group);
	kgid_t group = KGIDT_INIT(id);

	return id != NO_GROUP && socket && is_member(current_cred(), group) &&
	       is_member(socket->f_cred, group);
}

bool pcmon_may_administer(const struct sk_buff *skb)
{
	return netlink_capable(skb, CAP_SYS_ADMIN);
}

bool pcmon_may_read(const struct sk_buff *skb)
{
	return is_in_reader_group(skb) || netlink_capable(skb, CAP_PERFMON) ||
	       pcmon_may_administer(skb);
}
