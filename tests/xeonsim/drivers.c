// SPDX-License-Identifier: GPL-2.0-only
/*
 * Drivers for the model's devices. A NIC gets a network interface and a drive gets a block device,
 * whose statistics show 31/32 of the inbound bytes. An interface is down until it has a line rate.
 */
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/idr.h>
#include <linux/module.h>
#include <linux/rtnetlink.h>

#include "disk.h"
#include "machine.h"

#define CONNECTX_5 0x1019
#define TESLA_A100 0x20f1
#define PM173X 0xa824
#define BYTES_A_DESCRIPTOR_BYTE 32 /* the model's choice */
#define MAX_LINE_RATE 1600000 /* Mbit/s */

const char *const sim_device_kind_names[SIM_DEVICE_KINDS] = {
	[SIM_NIC] = "nic",
	[SIM_GPU] = "gpu",
	[SIM_NVME] = "nvme",
};

const struct sim_identity sim_device_identities[SIM_DEVICE_KINDS] = {
	[SIM_NIC] = { PCI_VENDOR_ID_MELLANOX, CONNECTX_5, PCI_CLASS_NETWORK_ETHERNET << 8 },
	[SIM_GPU] = { PCI_VENDOR_ID_NVIDIA, TESLA_A100, PCI_CLASS_DISPLAY_3D << 8 },
	[SIM_NVME] = { PCI_VENDOR_ID_SAMSUNG, PM173X, PCI_CLASS_STORAGE_EXPRESS },
};

static struct sim_device *find_device(const struct pci_dev *function)
{
	struct sim_device *device;

	list_for_each_entry(device, &sim_machine.devices, on_machine) {
		if (!strcmp(device->function->name, pci_name(function)))
			return device;
	}
	return NULL;
}

/* The drivers match by class, and must leave QEMU's devices and the builtin ones alone. */
static bool wants_driver(const struct pci_dev *function)
{
	const struct sim_device *device = find_device(function);

	return device && device->wants_driver;
}

static u64 moved(struct sim_device *device, enum sim_traffic traffic)
{
	unsigned long flags = sim_socket_enter(device->socket);
	u64 total = sim_flow_total(&device->flows[traffic], device->socket->now);

	sim_socket_leave(device->socket, flags);
	return total;
}

u64 sim_payload_moved(struct sim_device *device, enum sim_traffic traffic)
{
	u64 bytes = moved(device, traffic);

	return bytes - bytes / BYTES_A_DESCRIPTOR_BYTE;
}

static void get_statistics(struct net_device *interface, struct rtnl_link_stats64 *statistics)
{
	struct sim_device *device = find_device(to_pci_dev(interface->dev.parent));

	statistics->rx_bytes = sim_payload_moved(device, SIM_INBOUND_WRITE);
	statistics->tx_bytes = sim_payload_moved(device, SIM_INBOUND_READ);
	statistics->rx_packets = statistics->rx_bytes / ETH_FRAME_LEN;
	statistics->tx_packets = statistics->tx_bytes / ETH_FRAME_LEN;
	statistics->rx_missed_errors = moved(device, SIM_RX_MISSED);
	statistics->rx_over_errors = moved(device, SIM_RX_OVERRUN);
	statistics->rx_dropped = moved(device, SIM_RX_DROPPED);
}

static int get_link(struct net_device *interface, struct ethtool_link_ksettings *link)
{
	link->base.speed =
		find_device(to_pci_dev(interface->dev.parent))->line_rate ?: SPEED_UNKNOWN;
	link->base.duplex = DUPLEX_FULL;
	return 0;
}

static int is_interface(struct device *child, void *found)
{
	if (!child->class || strcmp(child->class->name, "net"))
		return 0;
	*(struct net_device **)found = to_net_dev(child);
	return 1;
}

/* Returns whether the device has an interface. */
static bool set_line_rate(struct sim_device *device, unsigned int line_rate)
{
	struct pci_dev *function = sim_pci_get_linux_device(device->function);
	struct net_device *interface = NULL;

	rtnl_lock();
	if (function)
		device_for_each_child(&function->dev, &interface, is_interface);
	device->line_rate = interface ? line_rate : 0;
	if (device->line_rate) {
		WARN_ON(dev_open(interface, NULL));
		netif_carrier_on(interface);
	} else if (interface) {
		netif_carrier_off(interface);
		dev_close(interface);
	}
	rtnl_unlock();
	pci_dev_put(function);
	return interface;
}

void sim_set_line_rate(struct sim_request *request, struct sim_device *device)
{
	unsigned int line_rate = sim_number(request, "MBIT_PER_S", 0, MAX_LINE_RATE);

	if (sim_parsed(request) && !set_line_rate(device, line_rate))
		sim_fail(request, "%s has no network interface", device->function->name);
}

void sim_line_rate_reset(struct sim_device *device)
{
	if (device->line_rate)
		set_line_rate(device, 0);
}

static netdev_tx_t drop_packet(struct sk_buff *packet, struct net_device *interface)
{
	dev_kfree_skb_any(packet);
	return NETDEV_TX_OK;
}

static int probe_nic(struct pci_dev *device, const struct pci_device_id *id)
{
	static const struct net_device_ops ops = { .ndo_start_xmit = drop_packet,
						   .ndo_get_stats64 = get_statistics };
	static const struct ethtool_ops ethtool_ops = { .get_link_ksettings = get_link };
	struct net_device *interface;

	if (!wants_driver(device))
		return -ENODEV;
	interface = devm_alloc_etherdev(&device->dev, 0);
	if (!interface)
		return -ENOMEM;
	SET_NETDEV_DEV(interface, &device->dev);
	interface->netdev_ops = &ops;
	interface->ethtool_ops = &ethtool_ops;
	netif_carrier_off(interface);
	eth_hw_addr_random(interface);
	return devm_register_netdev(&device->dev, interface);
}

static struct class nvme_class = { .name = "nvme" };
static DEFINE_IDA(nvme_numbers);

static void remove_controller(void *data)
{
	struct device *controller = data;
	int number = controller->id;

	device_unregister(controller);
	ida_free(&nvme_numbers, number);
}

static int probe_nvme(struct pci_dev *device, const struct pci_device_id *id)
{
	struct device *controller;
	int number, error;

	if (!wants_driver(device))
		return -ENODEV;
	number = ida_alloc(&nvme_numbers, GFP_KERNEL);
	if (number < 0)
		return number;
	controller = device_create(&nvme_class, &device->dev, 0, NULL, "nvme%d", number);
	if (IS_ERR(controller)) {
		ida_free(&nvme_numbers, number);
		return PTR_ERR(controller);
	}
	controller->id = number;
	error = devm_add_action_or_reset(&device->dev, remove_controller, controller);
	return error ?: sim_disk_add(controller, find_device(device));
}

static const struct pci_device_id nic_ids[] = {
	{ PCI_DEVICE_CLASS(PCI_CLASS_NETWORK_ETHERNET << 8, ~0) },
	{},
};
static const struct pci_device_id nvme_ids[] = {
	{ PCI_DEVICE_CLASS(PCI_CLASS_STORAGE_EXPRESS, ~0) },
	{},
};

static struct pci_driver nic_driver = {
	.name = "xeonsim_nic",
	.id_table = nic_ids,
	.probe = probe_nic,
};

static struct pci_driver nvme_driver = {
	.name = "xeonsim_nvme",
	.id_table = nvme_ids,
	.probe = probe_nvme,
};

int sim_drivers_register(void)
{
	int error = class_register(&nvme_class);

	if (!error)
		error = pci_register_driver(&nic_driver);
	return error ?: pci_register_driver(&nvme_driver);
}
