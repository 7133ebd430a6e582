// SPDX-License-Identifier: GPL-2.0-only
/* Tests the self-test's tolerances, and its search of sysfs for interfaces and disks. */
#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "selftest/check.h"
#include "util/memory.h"

#define PF "0000:18:00.0"

static enum verdict judge(double counted, double kernel, double operations)
{
	return check_verdict(&(struct check){
		.counted.value = counted, .kernel = kernel, .operations = operations });
}

Test(selftest, a_port_may_show_more_than_the_kernel_but_not_much_less)
{
	cr_assert_eq(judge(0.79e9, 1e9, 0), VERDICT_DISAGREES);
	cr_assert_eq(judge(0.81e9, 1e9, 0), VERDICT_AGREES);
	cr_assert_eq(judge(2e9, 1e9, 1e9 / 1500), VERDICT_UNEXPLAINED);
	/* With the smallest packets, the descriptors are more bytes than the data. */
	cr_assert_eq(judge(2e9, 1e9, 1e9 / 60), VERDICT_AGREES);
	cr_assert_eq(judge(0, 9e6, 0), VERDICT_TOO_LITTLE);
}

static void put(const char *name, const char *content)
{
	char *path = format_string("%s", name);
	FILE *file;

	for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	file = fopen(path, "we");
	cr_assert(file && fputs(content, file) >= 0 && !fclose(file));
	free(path);
}

static void put_disk(const char *directory, const char *figures)
{
	char path[256];

	snprintf(path, sizeof(path), "%s/stat", directory);
	put(path, figures);
	snprintf(path, sizeof(path), "%s/queue/iostats", directory);
	put(path, "1\n");
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
			struct FTW *place UNUSED)
{
	return remove(path);
}

Test(selftest, each_byte_in_sysfs_is_found_once)
{
	static const char sda[] = PF "/host0/target0:0:0/0:0:0:0/block/sda";
	char root[] = "/tmp/pcmon-sysfs-XXXXXX";
	struct statistic *list = NULL;

	cr_assert(mkdtemp(root) && !chdir(root));
	put_disk(sda, "   3 0 10 0    4 0 20 0 0\n");
	put(PF "/host0/target0:0:0/0:0:0:0/block/sda/sda1/stat", "3 0 10 0 4 0 20 0 0\n");
	put_disk(PF "/pci10000:00/10000:00:02.0/10000:01:00.0/nvme/nvme0/nvme0n1", "");
	put(PF "/net/uplink/statistics/rx_bytes", "not a number\n");
	put(PF "/net/uplink/phys_port_name", "p0\n");
	put(PF "/net/representor/statistics/rx_bytes", "1\n");
	put(PF "/net/representor/phys_port_name", "pf0vf0\n");
	put("0000:18:00.2/net/vf/statistics/rx_bytes", "1\n");
	cr_assert(!symlink("../0000:18:00.2", PF "/virtfn0"));

	statistics_find(&list, ".", PF);
	statistics_read(list);
	cr_assert(list && list->next && !list->next->next);
	cr_assert(list->valid && list->total.operations == 7);
	cr_assert(list->total.bytes[TO_MEMORY] == 5120 && list->total.bytes[FROM_MEMORY] == 10240);
	cr_assert_str_eq(basename(list->next->directory), "uplink");
	cr_assert_not(list->next->valid);

	put_disk(sda, "0 0 0 0 0 0 0 0 0\n");
	statistics_read(list);
	cr_assert_not(list->valid, "counts that were reset give no rate");
	statistics_free(list);
	cr_assert(!nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS));
}
