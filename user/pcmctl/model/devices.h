/* SPDX-License-Identifier: GPL-2.0-only */
/* What people call a PCI function. Every string is printable UTF-8, and empty if unknown. */
#ifndef PCMCTL_MODEL_DEVICES_H
#define PCMCTL_MODEL_DEVICES_H

#include "util/text.h"

#define SYSFS_PCI_DEVICES "/sys/bus/pci/devices"

struct device {
	char address[24];
	uint32_t model; /* the vendor's id, then the device's; 0 in a recording */
	char *name; /* vendor and model from pci.ids, or their numbers */
	char *kernel_names; /* such as "eth0 mlx5_0", with spaces between them */
	char *driver;
};

/*
 * Looks up every device's name in one pass, since parsing pci.ids is slow, and keeps only those.
 * @ids_path is NULL for the system's list.
 */
void device_names_load(const struct pcmon_topology *topology, const char *ids_path);
/* The same for some devices that are in no topology. */
void device_names_load_for(const struct pcmon_node *nodes, size_t count);
void device_names_free(void);

bool node_is_endpoint(const struct pcmon_node *node);
void device_describe(struct device *device, const struct pcmon_node *node, const char *sysfs);
/* Looks up the model's name again, among those that are loaded. */
void device_name_model(struct device *device);
void device_copy(struct device *copy, const struct device *device);
/* Whether they are the same model at the same address. */
bool device_is_same(const struct device *a, const struct device *b);
void device_release(struct device *device);
/* Without the domain, if that is 0. */
const char *short_address(const char *address);
/* Its kernel names, or else its short address. */
const char *device_label(const struct device *device);
/* As in "eth0 Intel Corporation I350 (igb)". */
void text_device(struct text *text, const struct device *device);
/* As the member @key of an object, or for NULL as an item. */
void device_put_json(struct text *text, const char *key, const struct device *device);
/* As in "Gen4 x16". @speed is in MT/s. */
void text_link(struct text *text, uint32_t speed, uint32_t width);

#endif
