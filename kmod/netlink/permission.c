// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks the permissions of a request. Capabilities and group ids count only in the initial user
 * namespace, so being root in a container is not enough.
 */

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

static bool is_in_reader_group(const struct cred *cred)
{
	long id = READ_ONCE(reader_group);
	kgid_t group = KGIDT_INIT(id);
	int i;

	if (id == NO_GROUP)
		return false;
	for (i = 0; i < cred->group_info->ngroups; i++)
		if (gid_eq(cred->group_info->gid[i], group))
			return true;
	return gid_eq(cred->egid, group);
}

/*
 * Returns the file of the sender's socket, which has the credentials of whoever opened it.
 * netlink_capable() is not used, because it skips the opener if a request names its destination.
 */
static const struct file *socket_of(const struct sk_buff *skb)
{
	return NETLINK_CB(skb).sk->sk_socket->file;
}

static bool opener_may_read(const struct file *socket)
{
	return is_in_reader_group(socket->f_cred) ||
	       file_ns_capable(socket, &init_user_ns, CAP_PERFMON) ||
	       file_ns_capable(socket, &init_user_ns, CAP_SYS_ADMIN);
}

bool pcmon_may_read(const struct sk_buff *skb)
{
	const struct file *socket = socket_of(skb);

	return socket && opener_may_read(socket) &&
	       (is_in_reader_group(current_cred()) || capable(CAP_PERFMON) ||
		capable(CAP_SYS_ADMIN));
}

/* The machine is described to anyone in the host's network namespace, and elsewhere to readers. */
bool pcmon_may_list(const struct sk_buff *skb)
{
	return net_eq(sock_net(NETLINK_CB(skb).sk), &init_net) || pcmon_may_read(skb);
}

/* This is checked for every new subscription, so a negative answer must not be audited. */
bool pcmon_may_administer(const struct sk_buff *skb)
{
	const struct file *socket = socket_of(skb);

	return socket && ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN) &&
	       file_ns_capable(socket, &init_user_ns, CAP_SYS_ADMIN);
}
