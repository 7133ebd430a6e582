/* SPDX-License-Identifier: GPL-2.0-only */
/* The metrics of a device's row. The devices view fills them, and the table format knows them. */
#ifndef PCMCTL_MODEL_DEVICE_METRICS_H
#define PCMCTL_MODEL_DEVICE_METRICS_H

#define DEVICES_SECTION "devices"

#define METRIC_TO_HOST "to_host"
#define METRIC_TO_DEVICE "to_device"
#define METRIC_TO_HOST_SHARE "to_host_share"
#define METRIC_TO_DEVICE_SHARE "to_device_share"
#define METRIC_LINK_SPEED "link_speed"
#define METRIC_LINK_WIDTH "link_width"
#define METRIC_NARROWEST_SPEED "narrowest_speed"
#define METRIC_NARROWEST_WIDTH "narrowest_width"
#define METRIC_LINK_ERRORS "link_errors"
#define METRIC_ERRORS_SO_FAR "link_errors_so_far"
#define METRIC_NUMA_NODE "numa_node"

/* The metrics give a speed in transfers a second, and struct link in MT/s. */
#define TRANSFERS_PER_MEGATRANSFER 1e6

#endif
