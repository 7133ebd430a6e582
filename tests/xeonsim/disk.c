// SPDX-License-Identifier: GPL-2.0-only
#include <linux/blkdev.h>
#include <linux/part_stat.h>
#include <linux/sizes.h>

#include "disk.h"

#define CAPACITY_SECTORS BIT_ULL(31)
#define REQUEST_BYTES SZ_128K

static struct device_attribute *linux_stat;

static struct gendisk *allocate_disk(void)
{
#ifdef BLK_FEAT_IO_STAT /* kernels that have it take queue limits here */
	struct queue_limits limits = { .features = BLK_FEAT_IO_STAT };

	return blk_alloc_disk(&limits, NUMA_NO_NODE);
#else
	struct gendisk *disk = blk_alloc_disk(NUMA_NO_NODE);

	if (!disk)
		return ERR_PTR(-ENOMEM);
	blk_queue_flag_set(QUEUE_FLAG_IO_STAT, disk->queue);
	return disk;
#endif
}

static void set_statistics(struct gendisk *disk, enum stat_group group, enum sim_traffic traffic)
{
	u64 bytes = sim_payload_moved(disk->private_data, traffic);

	part_stat_get_cpu(disk->part0, sectors[group], 0) = bytes >> SECTOR_SHIFT;
	part_stat_get_cpu(disk->part0, ios[group], 0) = bytes / REQUEST_BYTES;
}

/* The statistics are updated when they are read. A timer would stop virtual time from skipping. */
static ssize_t stat_show(struct device *device, struct device_attribute *attribute, char *text)
{
	set_statistics(dev_to_disk(device), STAT_READ, SIM_INBOUND_WRITE);
	set_statistics(dev_to_disk(device), STAT_WRITE, SIM_INBOUND_READ);
	return linux_stat->show(device, linux_stat, text);
}
static DEVICE_ATTR_RO(stat);

static int wrap_stat(struct device *device)
{
	struct attribute **attribute = device->type->groups[0]->attrs;

	while (*attribute && strcmp((*attribute)->name, "stat"))
		attribute++;
	if (!*attribute)
		return -ENOENT;
	linux_stat = container_of(*attribute, struct device_attribute, attr);
	device_remove_file(device, linux_stat);
	return device_create_file(device, &dev_attr_stat);
}

static void remove_disk(void *disk)
{
	del_gendisk(disk);
	put_disk(disk);
}

int sim_disk_add(struct device *controller, struct sim_device *device)
{
	static const struct block_device_operations ops = { .submit_bio = bio_io_error };
	struct gendisk *disk = allocate_disk();
	unsigned int number = controller->id;
	int error;

	if (IS_ERR(disk))
		return PTR_ERR(disk);
	disk->fops = &ops;
	disk->private_data = device;
	disk->flags = GENHD_FL_NO_PART;
	/* Every other drive is as under NVMe multipath, where a controller has only a hidden path. */
	if (number % 2) {
		disk->flags |= GENHD_FL_HIDDEN;
		snprintf(disk->disk_name, DISK_NAME_LEN, "nvme%uc%un1", number, number);
	} else {
		snprintf(disk->disk_name, DISK_NAME_LEN, "nvme%un1", number);
	}
	set_capacity(disk, CAPACITY_SECTORS);
	error = device_add_disk(controller, disk, NULL);
	if (error) {
		put_disk(disk);
		return error;
	}
	error = devm_add_action_or_reset(controller->parent, remove_disk, disk);
	return error ?: wrap_stat(disk_to_dev(disk));
}
