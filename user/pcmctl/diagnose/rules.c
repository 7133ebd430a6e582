// SPDX-License-Identifier: GPL-2.0-only
/* The rules, in the order of their rank. The thresholds are at the top of each file of checks. */
#include "rules.h"

const struct rule rules[RULE_COUNT] = {
	{
		.id = "link-width-lost",
		.check_link = check_width,
		.is_event = true,
		.advice =
			"Power the machine off, and reseat the card with its riser and cables. If lanes are still missing, try another slot, and check the firmware's bifurcation.",
	},
	{
		.id = "link-errors",
		.check_link = check_errors,
		.is_event = true,
		.advice =
			"If they go on, reseat or replace the card, its riser or its cable. 'dmesg' names the kinds of error, and a lower speed may serve until then.",
	},
	{
		.id = "link-speed-low",
		.check_link = check_speed,
		.advice =
			"Look for a speed limit in the firmware or in the target speed of 'lspci -vv', and for a power or thermal limit on the device. Otherwise reseat it.",
	},
	{
		.id = "peer-through-cpu",
		.check_link = check_peer_path,
		.advice =
			"If the devices need not be isolated from each other, boot with pci=disable_acs_redir= for the switch's ports, or turn ACS off in the firmware. For guests, enable ATS on the devices instead.",
	},
	{
		.id = "small-payload",
		.check_device = check_payload,
		.advice =
			"Raise the Max Payload Size in the firmware, or boot with pci=pcie_bus_perf. A weaker device below the same root port holds all others down, so move it.",
	},
	{
		.id = "small-read-request",
		.check_device = check_read_request,
		.advice =
			"Raise the Max Read Request Size to 512 bytes or more, in the firmware or with setpci, and check that no kernel option pci=pcie_bus_* lowers it.",
	},
	{
		.id = "iommu-misses",
		.check_stack = check_iommu,
		.needs = FIGURE_IOTLB_MISSES,
		.advice =
			"Use huge pages and fewer or smaller rings for the DMA buffers. If the devices are trusted, boot with iommu=pt.",
	},
	{
		.id = "memory-saturated",
		.check_socket = check_memory,
		.needs = FIGURE_MEMORY_SHARE,
		.advice =
			"Move the programs that use the most memory bandwidth to another socket, or limit them with resctrl. Check that every channel has a DIMM.",
	},
	{
		.id = "remote-dma",
		.check_socket = check_remote_dma,
		.needs = FIGURE_REMOTE,
		.advice =
			"Run the program, with its memory and the device's interrupts, on the device's NUMA node, as with 'numactl --cpunodebind=N --membind=N'.",
	},
	{
		.id = "ddio-misses",
		.check_socket = check_ddio,
		.needs = FIGURE_HITS,
		.advice =
			"The receive buffers outgrow the cache ways that DMA may use. Use smaller rings ('ethtool -G') or fewer queues, or keep other programs off those ways with resctrl.",
	},
	{
		.id = "uplink-saturated",
		.check_link = check_uplink_full,
		.advice =
			"These devices share one link to the CPU. Move one to another root port, or spread the work over devices behind other switches.",
	},
	{
		.id = "link-saturated",
		.check_link = check_own_link_full,
		.advice =
			"The device cannot move more over this link. Move fewer bytes, spread them over more devices, or use a faster slot if the card supports one.",
	},
	{
		.id = "link-bursts",
		.check_link = check_link_bursts,
		.advice =
			"If packets are lost or requests wait too long, pace the transfers or give the device a faster link. 'pcmctl record' shows each burst.",
	},
	{
		.id = "line-rate-bursts",
		.check_device = check_line_rate_bursts,
		.is_event = true,
		.advice =
			"If it drops packets, its ring cannot hold a whole burst. Enlarge it ('ethtool -G'), spread the packets over more queues, or have the senders pace them.",
	},
	{
		.id = "nic-drops",
		.check_device = check_drops,
		.is_event = true,
		.advice =
			"See 'ethtool -S' for the queue that drops. Check that its ring is large enough, and that the CPU which serves its interrupt has time to spare.",
	},
};
