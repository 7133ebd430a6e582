// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads PCIe links from sysfs. See pcie_link.h. */
#include <linux/pci_regs.h>
#include <stdlib.h>
#include <string.h>

#include "cpudb/pci.h"
#include "pcie_link.h"
#include "sysfs.h"

#define USUAL_PAYLOAD 256
#define MOST_LANES 32
#define MOST_CAPABILITIES 48 /* ends a list that runs in a circle */

/* Only a PCIe function has the files of a link. */
static bool is_express(const struct perf_function *function)
{
	int fd = perf_sysfs_open(PERF_PCI_DEVICES "/%s/max_link_width", function->name);
	bool found = fd >= 0;

	perf_close(&fd);
	return found;
}

/*
 * Whether the bridge is a root port or a switch's downstream port. Its type cannot be read without
 * privilege, but such ports alternate with upstream ports.
 */
static bool leads_down(const struct perf_function *bridge)
{
	bool down = true;

	for (const struct perf_function *above = bridge->bridge; above; above = above->bridge)
		down = !down;
	return down && perf_function_is_bridge(bridge) &&
	       !cpudb_is_internal_port(bridge->vendor, bridge->device) && is_express(bridge);
}

bool perf_is_lower_end(const struct perf_function *function)
{
	return function->bridge && leads_down(function->bridge) && is_express(function);
}

/* The files hold a speed such as "16.0 GT/s PCIe" or "Unknown", and a number of lanes. */
static struct perf_link_mode parse_mode(const char *speed, const char *width)
{
	char *rest;
	struct perf_link_mode mode = { .speed = 1000 * strtoul(speed, &rest, 10),
				       .width = strtoul(width, NULL, 10) };

	if (strncmp(rest, ".5", 2) == 0)
		mode.speed += 500;
	return mode.width <= MOST_LANES ? mode : (struct perf_link_mode){ 0 };
}

struct perf_link_mode perf_link_maximum(struct perf_function *function)
{
	char speed[32], width[16];

	/* A virtual function's own link registers are reserved. */
	function = function->physical;
	if (!function->maximum.width && (perf_is_lower_end(function) || leads_down(function)) &&
	    perf_function_is_awake(function)) {
		perf_sysfs_text(speed, sizeof(speed), PERF_PCI_DEVICES "/%s/max_link_speed",
				function->name);
		perf_sysfs_text(width, sizeof(width), PERF_PCI_DEVICES "/%s/max_link_width",
				function->name);
		function->maximum = parse_mode(speed, width);
	}
	return function->maximum;
}

void perf_link_open(struct perf_link_files *files, const struct perf_function *function)
{
	const char *port = function->bridge->name;

	files->status = perf_sysfs_open(PERF_PCI_DEVICES "/%s/power/runtime_status", port);
	files->speed = perf_sysfs_open(PERF_PCI_DEVICES "/%s/current_link_speed", port);
	files->width = perf_sysfs_open(PERF_PCI_DEVICES "/%s/current_link_width", port);
}

void perf_link_close(struct perf_link_files *files)
{
	perf_close(&files->status);
	perf_close(&files->speed);
	perf_close(&files->width);
}

bool perf_link_trained(const struct perf_link_files *files, const struct perf_function *function,
		       struct perf_link_mode *trained)
{
	char status[16], speed[32], width[16];

	*trained = (struct perf_link_mode){ 0 };
	perf_sysfs_reread(files->status, status, sizeof(status));
	if (strncmp(status, "suspend", strlen("suspend")) == 0 ||
	    !perf_sysfs_reread(files->speed, speed, sizeof(speed)) ||
	    !perf_sysfs_reread(files->width, width, sizeof(width)))
		return false;
	*trained = parse_mode(speed, width);
	/* A link that is down because its device is suspended is switched off, not broken. */
	return trained->width || perf_function_is_awake(function->physical);
}

/* Returns the function's own setting, or 0 if it cannot be read. */
static uint32_t payload_of(const struct perf_function *function)
{
	uint32_t header, control, offset;

	if (!perf_function_is_awake(function) ||
	    !perf_function_read(function, PCI_CAPABILITY_LIST, &offset))
		return 0;
	for (int i = 0; i < MOST_CAPABILITIES && offset & 0xfc; i++, offset = header >> 8) {
		offset &= 0xfc;
		if (!perf_function_read(function, offset, &header))
			break;
		if ((header & 0xff) == PCI_CAP_ID_EXP &&
		    perf_function_read(function, offset + PCI_EXP_DEVCTL, &control))
			return 128 << ((control & PCI_EXP_DEVCTL_PAYLOAD) >> 5);
	}
	return 0;
}

bool perf_link_payload(const struct perf_function *function, uint32_t *payload)
{
	uint32_t upper = payload_of(function->bridge);
	uint32_t lower = upper ? payload_of(function->physical) : 0;

	*payload = lower && lower < upper ? lower : upper ?: USUAL_PAYLOAD;
	return upper;
}
