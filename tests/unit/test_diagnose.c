// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests how a diagnosis weighs time and doubt, on a made-up sysfs and without counters. The causes
 * themselves are planted by tests/e2e/test_diagnose_scenarios.py.
 */
#include <criterion/criterion.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "diagnose/diagnosis.h"
#include "host/holders.h"
#include "made_up_sysfs.h"
#include "model/host_watch.h"
#include "util/memory.h"

#define STATISTICS "net/eth0/statistics/"
#define DRIVE_CAPACITY pcmon_link_capacity(16000, 4, USUAL_PAYLOAD)
#define NIC_CAPACITY pcmon_link_capacity(32000, 16, USUAL_PAYLOAD)

static struct host_watch watch = { .endpoints.sysfs = sysfs_root };
static struct snapshot first, previous, latest;
static struct diagnosis diagnosis = {
	.observation = { .host = { .first = &first, .previous = &previous, .latest = &latest },
			 .why_no_counters = "no module" },
};
static struct findings findings;

static void set_up(void)
{
	static const char *const drops[] = { STATISTICS "rx_missed_errors",
					     STATISTICS "rx_fifo_errors",
					     STATISTICS "rx_over_errors", STATISTICS "rx_dropped" };

	sysfs_set_up();
	for (size_t i = 0; i < ARRAY_SIZE(drops); i++)
		put(NIC, drops[i], "0");
}

static void tear_down(void)
{
	findings_release(&findings);
	diagnosis_release(&diagnosis);
	snapshot_release(&first);
	snapshot_release(&previous);
	snapshot_release(&latest);
	host_watch_release(&watch);
	sysfs_tear_down();
}

TestSuite(diagnose, .init = set_up, .fini = tear_down);

static void begin(void)
{
	host_watch_take(&watch, &latest);
	latest.time_ns = NS_PER_S;
	snapshot_copy(&first, &latest);
}

/* Lets one second pass, in which the device at @address sends @rate to the host. */
static void pass_second(const char *address, double rate)
{
	struct frame frame = { .start_ns = latest.time_ns, .end_ns = latest.time_ns + NS_PER_S };

	snapshot_release(&previous);
	previous = latest;
	latest = (struct snapshot){ 0 };
	host_watch_take(&watch, &latest);
	latest.time_ns = frame.end_ns;
	snapshot_find(&latest, address)->rates[TO_MEMORY] = rate;
	cr_assert(diagnosis_add_frame(&diagnosis, &frame));
	diagnosis_end_window(&diagnosis);
}

/* @expected is such as "problem link-errors 0000:14:00.0; note ...". */
static void assert_findings(const char *expected)
{
	struct text text = { 0 };

	findings_release(&findings);
	diagnosis_conclude(&diagnosis, &findings);
	for (size_t i = 0; i < findings.count; i++) {
		const struct finding *finding = &findings.items[i];

		text_printf(&text, "%s%s %s", i ? "; " : "", severity_name(finding->severity),
			    finding->id);
		for (size_t n = 0; n < finding->device_count; n++)
			text_printf(&text, " %s", finding->devices[n].address);
	}
	cr_assert_str_eq(text_string(&text), expected);
	text_free(&text);
}

/* Returns why the rule did not check the device, or "" if it did. */
static const char *why_unchecked(const char *id, const char *address)
{
	for (size_t i = 0; i < findings.unchecked_count; i++) {
		const struct unchecked *entry = &findings.unchecked[i];

		if (strcmp(entry->id, id) == 0 &&
		    (!entry->places.length || has_word(entry->places.data, address)))
			return entry->reason;
	}
	return "";
}

Test(diagnose, counts_that_come_in_jumps_do_not_fill_a_link)
{
	begin();
	for (int i = 0; i < 3; i++) {
		pass_second(DRIVE, DRIVE_CAPACITY);
		pass_second(DRIVE, 0);
	}
	assert_findings("");
	pass_second(DRIVE, 0.9 * DRIVE_CAPACITY);
	pass_second(DRIVE, 0.9 * DRIVE_CAPACITY);
	pass_second(DRIVE, 0);
	assert_findings("problem link-saturated " DRIVE);
	cr_assert(strstr(findings.items->evidence, "This held for 5 s of 9 s"));
	cr_assert_not(findings.items->is_current);
}

Test(diagnose, a_slow_link_is_a_finding_only_under_load)
{
	put_mode(DRIVE_PORT, "current", 8, 4);
	put_mode(GPU_PORT, "current", 5, 16);
	begin();
	pass_second(DRIVE, 1e6);
	assert_findings("");
	cr_assert(strstr(why_unchecked("link-speed-low", GPU), "nothing counts its bytes"));
	pass_second(DRIVE, 0.5e9);
	pass_second(DRIVE, 0.5e9);
	assert_findings("note link-speed-low " DRIVE);
	pass_second(DRIVE, 3e9);
	assert_findings("problem link-speed-low " DRIVE);
}

Test(diagnose, drops_come_only_with_what_held_in_their_own_seconds)
{
	begin();
	pass_second(NIC, 0.95 * NIC_CAPACITY);
	pass_second(NIC, 0.95 * NIC_CAPACITY);
	put(NIC, STATISTICS "rx_missed_errors", "500");
	pass_second(NIC, 1e9);
	assert_findings("problem link-saturated " NIC "; problem nic-drops " NIC);
	cr_assert_str_eq(findings.items[1].came_with, "");

	put(NIC, STATISTICS "rx_fifo_errors", "900");
	pass_second(NIC, 0.95 * NIC_CAPACITY);
	assert_findings("problem link-saturated " NIC "; problem nic-drops " NIC);
	cr_assert_str_eq(findings.items[1].came_with, "link-saturated");
	cr_assert(strstr(findings.items[1].evidence, "In 4 s it lost 900 "));
}

Test(diagnose, stray_packets_and_a_reset_are_no_drops)
{
	put(NIC, STATISTICS "rx_missed_errors", "500");
	begin();
	put(NIC, STATISTICS "rx_missed_errors", "0");
	put(NIC, STATISTICS "rx_dropped", "3");
	pass_second(NIC, 1e9);
	assert_findings("");
	put(NIC, STATISTICS "rx_dropped", "3000");
	pass_second(NIC, 1e9);
	assert_findings("problem nic-drops " NIC);
}

Test(diagnose, errors_belong_to_their_own_link_and_must_rise_to_be_a_problem)
{
	put_errors(NIC_PORT, 40);
	put_errors(DRIVE, 2);
	begin();
	pass_second(NIC, 0);
	assert_findings("note link-errors " NIC);
	put_errors(DRIVE, 90);
	pass_second(NIC, 0);
	assert_findings("problem link-errors " DRIVE "; note link-errors " NIC);
}

Test(diagnose, no_errors_pass_only_if_linux_would_have_seen_them)
{
	put_errors(NIC, 0);
	put_errors(DRIVE, 0);
	put(DRIVE, "aer_dev_fatal", "TOTAL_ERR_FATAL many");
	begin();
	pass_second(NIC, 0);
	assert_findings("");
	cr_assert_str_eq(why_unchecked("link-errors", NIC), "the firmware keeps AER to itself");
	cr_assert_str_eq(why_unchecked("link-errors", GPU), "Linux has no AER counts for the link");

	put(ROOT_PORT, ROOT_PORT ":pcie002/uevent", "");
	pass_second(NIC, 0);
	pass_second(NIC, 0);
	assert_findings("");
	cr_assert_str_eq(why_unchecked("link-errors", NIC), "");
	cr_assert_str_eq(why_unchecked("link-errors", DRIVE), "its AER counts cannot be read");
}

Test(diagnose, what_cannot_be_read_is_unchecked)
{
	put(GPU_PORT, "current_link_width", "wide");
	put(NIC, STATISTICS "rx_dropped", "");
	put(DRIVE, "power_state", "D3cold");
	begin();
	pass_second(NIC, 0);
	assert_findings("");
	cr_assert_str_eq(why_unchecked("link-width-lost", GPU),
			 "the state of its link cannot be read");
	cr_assert_str_eq(why_unchecked("link-width-lost", NIC), "");
	cr_assert_str_eq(why_unchecked("nic-drops", NIC), "its drop counters cannot be read");
	cr_assert(strstr(why_unchecked("small-payload", NIC), "config space"));
	cr_assert(strstr(why_unchecked("small-payload", DRIVE), "suspended"));
	cr_assert(strstr(why_unchecked("peer-through-cpu", UPLINK), "config space"));
	cr_assert_str_eq(why_unchecked("iommu-misses", NIC), "no module");
}

Test(diagnose, a_device_asks_only_about_its_own_path)
{
	struct filter filter = { 0 };

	filter_add_device(&filter, "eth0");
	diagnosis.filter = &filter;
	put_mode(GPU_PORT, "current", 32, 4);
	put_mode(ROOT_PORT, "current", 32, 8);
	begin();
	pass_second(NIC, 0);
	assert_findings("problem link-width-lost " GPU " " NIC " " DRIVE);
	cr_assert_eq(findings.endpoint_count, 1);
	filter_release(&filter);
}

static void put_process(int pid, const char *file, const char *bytes, size_t size)
{
	put_bytes(format_string("proc/%d/%s", pid, file), bytes, size);
}

#define PUT_PROCESS(pid, file, string) put_process(pid, file, string, sizeof(string) - 1)

static void put_link(const char *target, char *path)
{
	make_parents(path);
	cr_assert(!symlink(target, path), "%s", path);
	free(path);
}

/* The made-up sysfs says that a device of this machine, such as /dev/null, is at @target. */
static void open_node(int pid, const char *node, const char *target)
{
	char *directory = format_string("%s/%s/", sysfs_root, target), *link;
	struct stat status;

	cr_assert(!stat(node, &status));
	make_parents(directory + strlen(sysfs_root) + 1);
	link = format_string("dev/char/%u:%u", major(status.st_rdev), minor(status.st_rdev));
	unlink(link);
	put_link(directory, link);
	put_link(node, format_string("proc/%d/fd/3", pid));
	put_link(node, format_string("proc/%d/fd/4", pid));
	free(directory);
}

Test(diagnose, holders_are_found_by_numbers_and_named_by_cgroup)
{
	struct wanted_function wanted[3];
	struct open_devices devices = { 0 };
	struct holders holders = { 0 };
	const struct process_owner *owners[3] = { 0 };

	open_node(1000001, "/dev/null", "devices/virtual/vfio/17");
	put_bytes(format_string("kernel/iommu_groups/17/devices/" GPU), "", 0);
	PUT_PROCESS(1000001, "comm", "worker\n");
	PUT_PROCESS(1000001, "cgroup",
		    "0::/machine.slice/machine-qemu\\x2d3\\x2ddb\\x2d1.scope/libvirt\n");
	open_node(1000002, "/dev/zero", PCI_DEVICES "/" NIC "/infiniband_verbs/uverbs0");
	PUT_PROCESS(1000002, "comm", "tr\033[2Jain\n");
	PUT_PROCESS(1000002, "cgroup",
		    "0::/kubepods.slice/cri-containerd-0123456789ab"
		    "cdef0123456789abcdef0123456789abcdef0123456789abcdef.scope\n");
	open_node(1000003, "/dev/full", "devices/virtual/nvme-subsystem/nvme-subsys4/nvme4n1");
	PUT_PROCESS(1000003, "comm", "qemu-system-x86\n");
	PUT_PROCESS(1000003, "cmdline", "qemu\0-name\0guest=web,debug-threads=on\0");
	open_node(1000004, "/dev/urandom", "devices/virtual/mem/urandom");
	/* This process has no name, as if it exited after the devices were listed. */
	open_node(1000005, "/dev/random", PCI_DEVICES "/" NIC "/infiniband_verbs/uverbs1");

	begin();
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		wanted[i] = (struct wanted_function){ watch.endpoints.items[i].function,
						      watch.devices[i].kernel_names };
	open_devices_read(&devices, "proc");
	holders_find(&holders, &devices, "proc", sysfs_root, wanted, ARRAY_SIZE(wanted));
	cr_assert_eq(holders.count, 3);
	for (size_t i = 0; i < holders.count; i++) {
		size_t position = holders.items[i].pid - 1000001;

		cr_assert_lt(position, 3);
		cr_assert_str_eq(holders.items[i].address, wanted[position].function->address);
		owners[position] = &holders.items[i].owner;
	}
	cr_assert(owners[0] && owners[1] && owners[2]);
	cr_assert_str_eq(owners[0]->vm, "db-1");
	cr_assert_str_eq(owners[1]->container, "0123456789ab");
	cr_assert_str_eq(owners[1]->command, "tr\\x1b[2Jain");
	cr_assert_str_eq(owners[2]->vm, "web");
	free(devices.items);
	free(holders.items);
}
