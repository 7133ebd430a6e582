// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The backend that counts through the pcmon kernel module. query.c and subscribe.c implement its
 * operations on a socket from channel.c. stream.c decodes samples, and wire.c any message.
 */
#include "netlink/query.h"
#include "netlink/subscribe.h"

const struct backend_ops netlink_backend = {
	.name = "module",
	.capabilities = PCMON_CAN_FIND_PEAKS | PCMON_CAN_SEE_OTHERS | PCMON_CAN_SHARE,
	.connect = netlink_connect,
	.disconnect = netlink_disconnect,
	.get_info = netlink_get_info,
	.get_list = netlink_get_list,
	.reset = netlink_reset,
	.measure_map = netlink_measure_map,
	.open = netlink_open,
	.close = netlink_close,
	.start = netlink_start,
	.read = netlink_read,
	.set_thresholds = netlink_set_thresholds,
	.request_sample = netlink_request_sample,
	.fd = netlink_fd,
	.buffered = netlink_buffered,
};
