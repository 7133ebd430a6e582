// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bitfield.h>

#include "iio.h"

#define MESH2IIO_DEVICE 0x09a2
#define SAD_CONTROL_CFG 0x3f4
#define SAD_ID GENMASK(6, 4)

static bool has_unit(struct pcmon_socket *socket, const struct pcmon_iio_map *map,
		     const struct pcmon_iio_unit *unit)
{
	struct pcmon_box *box;

	pcmon_for_each_box(box, socket)
		if (box->type == map->type && box->index == unit->index)
			return true;
	return false;
}

int pcmon_iio_add_mapped(struct pcmon_socket *socket, const struct pcmon_iio_map *map,
			 unsigned int stack, u32 domain, u8 bus)
{
	const struct pcmon_iio_unit *unit;
	struct pcmon_box *box;

	if (stack >= map->unit_count)
		return 0;
	unit = &map->units[stack];
	if (!unit->name || has_unit(socket, map, unit))
		return 0;
	box = pcmon_box_add(socket, map->type, unit->index, map->address(unit->index));
	if (!box)
		return -ENOMEM;
	strscpy(box->name, unit->name, sizeof(box->name));
	box->place = (struct pcmon_stack_place){ unit->wiring, domain, bus };
	return 0;
}

/* For when the bus map cannot be read in full: each unit that it left out is still counted. */
int pcmon_iio_add_unmapped(struct pcmon_socket *socket, const struct pcmon_iio_map *map)
{
	const struct pcmon_iio_unit *unit;

	for (unit = map->units; unit < map->units + map->unit_count; unit++) {
		struct pcmon_box *box;

		if (!unit->name || has_unit(socket, map, unit))
			continue;
		box = pcmon_box_add(socket, map->type, unit->index, map->address(unit->index));
		if (!box)
			return -ENOMEM;
		box->guessed = true;
	}
	return 0;
}

/* Where each stack shows a mesh2iio function on its root bus, and the table is by SAD id. */
int pcmon_iio_probe_mesh2iio(struct pcmon_socket *socket, const struct pcmon_iio_map *map,
			     const struct pcmon_ubox *ubox)
{
	unsigned int found = 0, unreadable = 0;
	struct pci_dev *dev = NULL;
	int err = 0;

	while (!err && (dev = pcmon_next_function(ubox, socket->package, MESH2IIO_DEVICE, dev))) {
		u32 sad;

		found++;
		if (pci_read_config_dword(dev, SAD_CONTROL_CFG, &sad) || sad == U32_MAX)
			unreadable++;
		else
			err = pcmon_iio_add_mapped(socket, map, FIELD_GET(SAD_ID, sad),
						   pci_domain_nr(dev->bus), dev->bus->number);
	}
	pci_dev_put(dev);
	if (!err && (!found || unreadable))
		err = pcmon_iio_add_unmapped(socket, map);
	return err;
}
