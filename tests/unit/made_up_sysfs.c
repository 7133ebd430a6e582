// SPDX-License-Identifier: GPL-2.0-only
/* Writes the files of a made-up sysfs. See made_up_sysfs.h. */
#include <criterion/criterion.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/pci.h"
#include "made_up_sysfs.h"
#include "util/memory.h"

char sysfs_root[] = "/tmp/pcmon-sysfs-XXXXXX";

void make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
}

void put_bytes(char *path, const void *bytes, size_t size)
{
	FILE *file;

	make_parents(path);
	file = fopen(path, "we");
	cr_assert(file && fwrite(bytes, 1, size, file) == size && !fclose(file), "%s", path);
	free(path);
}

char *path_of(const char *address, const char *name)
{
	return format_string(PCI_DEVICES "/%s/%s", address, name);
}

void put(const char *address, const char *name, const char *line)
{
	char *content = format_string("%s\n", line);

	put_bytes(path_of(address, name), content, strlen(content));
	free(content);
}

void put_mode(const char *address, const char *which, int speed, int width)
{
	char name[32], line[32];

	snprintf(name, sizeof(name), "%s_link_speed", which);
	snprintf(line, sizeof(line), "%d.0 GT/s PCIe", speed);
	put(address, name, line);
	snprintf(name, sizeof(name), "%s_link_width", which);
	snprintf(line, sizeof(line), "%d", width);
	put(address, name, line);
}

void put_errors(const char *address, int correctable)
{
	char lines[64];

	snprintf(lines, sizeof(lines), "RxErr 99\nBad TLP 98\nTOTAL_ERR_COR %d", correctable);
	put(address, "aer_dev_correctable", lines);
	put(address, "aer_dev_nonfatal", "Undefined 0\nTOTAL_ERR_NONFATAL 0");
	put(address, "aer_dev_fatal", "Undefined 0\nTOTAL_ERR_FATAL 0");
}

void add(const char *parent, const char *address, const char *class, int speed, int width)
{
	char above[PATH_MAX], *directory, *link = format_string(PCI_DEVICES "/%s", address);
	char *parent_link = parent ? path_of(parent, "") : format_string("devices/pci0000:10/");

	make_parents(parent_link);
	make_parents(link);
	cr_assert(realpath(parent_link, above));
	directory = format_string("%s/%s", above, address);
	cr_assert(!mkdir(directory, 0700) && !symlink(directory, link));
	put(address, "class", class);
	put(address, "power_state", "D0");
	put(address, "power/runtime_status", "active");
	put(address, "numa_node", "3");
	put(address, "local_cpulist", "4-5,9");
	put_mode(address, "max", speed, width);
	put_mode(address, "current", speed, width);
	free(directory);
	free(parent_link);
	free(link);
}

void sysfs_set_up(void)
{
	static const char *const counts[] = { "rx_bytes", "tx_bytes", "rx_packets", "tx_packets" };

	cr_assert(mkdtemp(sysfs_root) && !chdir(sysfs_root));
	for (int cpu = 0; cpu < 10; cpu++)
		put_bytes(
			format_string("devices/system/cpu/cpu%d/topology/physical_package_id", cpu),
			cpu < 4 ? "0\n" : "1\n", 2);
	add(NULL, "0000:10:00.0", "0x088000", 0, 0); /* the CPU's own registers */
	add(NULL, ROOT_PORT, BRIDGE, 32, 16);
	add(NULL, "0000:10:02.0", BRIDGE, 32, 16); /* an empty slot */
	add(ROOT_PORT, UPLINK, BRIDGE, 32, 16);
	add(UPLINK, GPU_PORT, BRIDGE, 32, 16);
	add(UPLINK, NIC_PORT, BRIDGE, 32, 16);
	add(UPLINK, DRIVE_PORT, BRIDGE, 32, 4);
	add(GPU_PORT, GPU, "0x030200", 32, 16);
	add(NIC_PORT, NIC, "0x020000", 32, 16);
	add(DRIVE_PORT, DRIVE, "0x010802", 16, 4);
	put_mode(DRIVE_PORT, "current", 16, 4);
	put(GPU, "vendor", "0x10de");
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		put_bytes(format_string(PCI_DEVICES "/" NIC "/net/eth0/statistics/%s", counts[i]),
			  "0\n", 2);
	put(NIC, RDMA "/port_rcv_data", "0");
	put(NIC, RDMA "/port_xmit_data", "0");
	put(DRIVE, DISK "/stat", "0 0 0 0 0 0 0 0");
	put(DRIVE, DISK "/queue/iostats", "1");
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
			struct FTW *place UNUSED)
{
	return remove(path);
}

void sysfs_tear_down(void)
{
	nftw(sysfs_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
