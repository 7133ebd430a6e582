/* SPDX-License-Identifier: GPL-2.0-only */
/* The names by which people know a PCI function: its address, model, kernel names and driver. */
#ifndef PCMCTL_MODEL_DEVICES_H
#define PCMCTL_MODEL_DEVICES_H

#include "util/text.h"

#define SYSFS_PCI_DEVICES "/sys/bus/pci/devices"

/**
 * struct device - a PCI function; each string is printable UTF-8, and empty if it is unknown
 * @address: Its PCI address, such as "0000:3b:00.0".
 * @model: The vendor id in the upper 16 bits, and the device id in the lower. It is 0 in a
 *	recording.
 * @name: The vendor and the model from pci.ids, or else their numbers.
 * @kernel_names: Its names in Linux, separated by spaces, such as "eth0 mlx5_0".
 * @driver: The driver that is bound to it.
 */
struct device {
	char address[24];
	uint32_t model;
	char *name;
	char *kernel_names;
	char *driver;
};

/*
 * Looks up and caches the model name of every device in @topology. Parsing pci.ids is slow, so this
 * is done in one pass. @ids_path is NULL for the system's pci.ids.
 */
void device_names_load(const struct pcmon_topology *topology, const char *ids_path);
/* Does the same for devices that are not in the topology. */
void device_names_load_for(const struct pcmon_node *nodes, size_t count);
void device_names_free(void);

/*
 * From now on, device_describe() puts @name before the kernel names of that model at that address.
 * This is for a name that sysfs lacks, such as a GPU's.
 */
void device_add_alias(const char *address, uint32_t model, const char *name);

/* Whether the node is a PCI function other than a bridge. */
bool node_is_endpoint(const struct pcmon_node *node);
/* Fills @device for a node. @sysfs is SYSFS_PCI_DEVICES except in tests. */
void device_describe(struct device *device, const struct pcmon_node *node, const char *sysfs);
/*
 * Updates @device->name from the cache, for a device that was described before the names were
 * loaded.
 */
void device_name_model(struct device *device);
/* Fills @device with an address and no names, as for a bridge. */
void device_init_unnamed(struct device *device, const char *address);
void device_copy(struct device *copy, const struct device *device);
/* Whether two devices are the same model at the same address. */
bool device_is_same(const struct device *a, const struct device *b);
void device_release(struct device *device);
/* Returns a PCI address without its domain, if the domain is 0. */
const char *short_address(const char *address);
/* Returns the device's kernel names or, if it has none, its short address. */
const char *device_label(const struct device *device);
/* Appends a description such as "eth0 Intel Corporation I350 (igb)". */
void text_device(struct text *text, const struct device *device);
/* Appends a JSON object, as the member @key or, if @key is NULL, as an item of an array. */
void device_put_json(struct text *text, const char *key, const struct device *device);
/* Appends a link's speed and width, as in "Gen4 x16". @speed is in MT/s. */
void text_link(struct text *text, uint32_t speed, uint32_t width);

#endif
