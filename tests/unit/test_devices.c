// SPDX-License-Identifier: GPL-2.0-only
/* Tests the reading of PCI functions and the devices view, on a made-up sysfs and a stand-in NVML. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <dlfcn.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixtures.h"
#include "formats/table_fit.h"
#include "made_up_sysfs.h"
#include "session/rows.h"
#include "util/memory.h"
#include "views/device_use.h"
#include "views/devices.h"

static struct endpoints endpoints = { .sysfs = sysfs_root, .with_gpus = true };

static void tear_down(void)
{
	endpoints_release(&endpoints);
	sysfs_tear_down();
}

TestSuite(devices, .init = sysfs_set_up, .fini = tear_down);

/* Once it is loaded, dlopen() finds it by its soname, even if the real one is installed. */
static void load_stand_in(const char *gpus)
{
	char program[PATH_MAX], *path;

	cr_assert(realpath("/proc/self/exe", program));
	*strrchr(program, '/') = '\0';
	path = format_string("%s/" NVML_LIBRARY, program);
	cr_assert(dlopen(path, RTLD_NOW), "%s", dlerror());
	free(path);
	if (gpus)
		setenv("NVML_STAND_IN", gpus, 1);
}

static struct endpoint *endpoint_at(const char *address)
{
	if (!endpoints.count) {
		endpoints_scan(&endpoints);
		pci_tree_read_links(&endpoints.tree);
	}
	for (size_t i = 0; i < endpoints.count; i++)
		if (strcmp(endpoints.items[i].function->address, address) == 0)
			return &endpoints.items[i];
	cr_assert_fail("%s is missing", address);
	abort();
}

static struct pci_path path_at(const char *address)
{
	const struct pci_function *function = endpoint_at(address)->function;
	struct pci_path path;

	pci_tree_read_links(&endpoints.tree);
	pci_tree_read_errors(&endpoints.tree);
	pci_path_describe(&path, function);
	return path;
}

#define assert_near(actual, expected) \
	cr_assert(fabs((actual) / (expected)-1) < 0.02, "%g is not %g", (actual), (expected))
#define assert_unavailable(figure) cr_assert_eq((figure).status, PCMON_STATUS_UNAVAILABLE)

Test(devices, endpoints_have_names_and_places)
{
	load_stand_in(GPU ",0,0,32");
	cr_assert_str_eq(endpoint_at(GPU)->names, "gpu0 " UUID);
	cr_assert_str_eq(endpoint_at(NIC)->names, "eth0 mlx5_0");
	cr_assert_str_eq(endpoint_at(DRIVE)->names, "nvme4n1");
	cr_assert_eq(endpoints.count, 3);
	cr_assert_eq(endpoints.tree.count, 8);
	cr_assert(endpoint_at(NIC)->function->socket == 1 &&
		  endpoint_at(NIC)->function->numa_node == 3);
	cr_assert_str_eq(pci_root_port(endpoint_at(NIC)->function)->address, ROOT_PORT);

	put(NIC, "numa_node", "-1");
	put(NIC, "local_cpulist", "0-9");
	endpoints_scan(&endpoints);
	cr_assert(endpoint_at(NIC)->function->socket == PCI_UNKNOWN &&
		  endpoint_at(NIC)->function->numa_node == PCI_UNKNOWN);
}

Test(devices, a_path_is_judged_at_every_hop)
{
	cr_assert(!path_at(GPU).flags && !path_at(DRIVE).flags);
	put_mode(GPU_PORT, "current", 32, 4);
	cr_assert_eq(path_at(GPU).flags, PCMON_LINK_DEGRADED);
	cr_assert_str_eq(path_at(GPU).narrowest->port->address, GPU_PORT);
	cr_assert_eq(path_at(NIC).flags, 0, "a neighbour is not at fault");

	put_mode(ROOT_PORT, "current", 8, 16);
	cr_assert_eq(path_at(NIC).flags, PCMON_LINK_SLOW);
	cr_assert_str_eq(path_at(NIC).narrowest->port->address, ROOT_PORT);
	cr_assert_str_eq(path_at(DRIVE).narrowest->port->address, DRIVE_PORT);

	put_mode(ROOT_PORT, "max", 8, 16);
	endpoints_scan(&endpoints);
	cr_assert_eq(path_at(NIC).flags, PCMON_LINK_NARROW_UPSTREAM);
	cr_assert_eq(path_at(DRIVE).flags, 0);
}

Test(devices, a_malformed_link_is_unknown)
{
	static const char *const files[][2] = {
		{ "current_link_speed", "Unknown" }, { "current_link_speed", "nan GT/s" },
		{ "current_link_speed", "" },	     { "current_link_width", "255" },
		{ "current_link_width", "sixteen" }, { "current_link_width", "0" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		put_mode(ROOT_PORT, "current", 32, 16);
		cr_assert_not_null(path_at(NIC).narrowest);
		put(ROOT_PORT, files[i][0], files[i][1]);
		cr_assert(!path_at(NIC).narrowest && path_at(NIC).why_unknown, "%s", files[i][1]);
	}
}

Test(devices, the_payload_size_comes_from_config_space)
{
	uint8_t config[256] = { [0x34] = 0x40, [0x40] = 1, 0x60, [0x60] = 0x10, [0x68] = 2 << 5 };

	put_bytes(path_of(NIC, "config"), config, sizeof(config));
	put_bytes(path_of(DRIVE, "config"), config, 64); /* all that a user may read */
	config[0x41] = 0x40;
	put_bytes(path_of(GPU, "config"), config, sizeof(config));
	cr_assert_eq(endpoint_at(NIC)->function->link->payload, 512);
	cr_assert_eq(endpoint_at(DRIVE)->function->link->payload, 0);
	cr_assert_eq(endpoint_at(GPU)->function->link->payload, 0);
}

Test(devices, nothing_is_read_that_would_wake_a_device)
{
	static const char *const files[][2] = {
		{ GPU, "max_link_width" },	    { GPU, "current_link_speed" },
		{ NIC_PORT, "current_link_speed" }, { NIC, "max_link_width" },
		{ NIC, RDMA "/port_rcv_data" },
	};
	int watcher = inotify_init1(IN_NONBLOCK);
	char events[1024];

	load_stand_in(GPU ",0,0,32");
	put(GPU, "power_state", "D3hot");
	put(NIC_PORT, "power/runtime_status", "suspended");
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		char *path = path_of(files[i][0], files[i][1]);

		cr_assert_geq(inotify_add_watch(watcher, path, IN_OPEN), 0);
		free(path);
	}
	cr_assert_not_null(path_at(GPU).narrowest, "its port is awake");
	cr_assert_null(endpoints.nvml);
	cr_assert(strstr(path_at(NIC).why_unknown, "suspended"));
	endpoint_read(endpoint_at(NIC));
	assert_unavailable(endpoint_at(NIC)->rates[TO_MEMORY]);
	cr_assert_lt(read(watcher, events, sizeof(events)), 0);

	put(NIC_PORT, "power/runtime_status", "active");
	cr_assert_not_null(path_at(NIC).narrowest);
	cr_assert_gt(read(watcher, events, sizeof(events)), 0);
	close(watcher);
}

Test(devices, errors_add_up_along_the_path_or_are_unknown)
{
	struct device_use use = { 0 };

	put_errors(NIC, 1);
	put_errors(NIC_PORT, 20);
	put_errors(GPU_PORT, 300);
	cr_assert_eq(path_at(DRIVE).aer.state, READING_ABSENT);
	device_use_take_path(&use, endpoint_at(NIC)->function, SECOND);
	cr_assert_eq(use.latest[DEVICE_ERRORS_SO_FAR].value, 21);
	put_errors(NIC_PORT, 30);
	path_at(NIC);
	device_use_take_path(&use, endpoint_at(NIC)->function, 3 * SECOND);
	cr_assert_eq(use.latest[DEVICE_ERRORS].value, 5);

	put(NIC_PORT, "aer_dev_fatal", "TOTAL_ERR_FATAL many");
	path_at(NIC);
	device_use_take_path(&use, endpoint_at(NIC)->function, 4 * SECOND);
	assert_unavailable(use.latest[DEVICE_ERRORS]);
	assert_unavailable(use.latest[DEVICE_ERRORS_SO_FAR]);
	cr_assert_eq(device_use_total(&use, DEVICE_ERRORS).value, 10);
	cr_assert_eq(device_use_total(&use, DEVICE_ERRORS).status, PCMON_STATUS_DISTURBED);
}

/* Reads the NIC, and gives the bytes since the last reading. */
static void read_nic(double bytes[DIRECTIONS])
{
	struct endpoint *nic = endpoint_at(NIC);
	uint64_t before_ns = nic->statistics->read_ns;

	usleep(300000);
	endpoint_read(nic);
	for (size_t way = 0; way < DIRECTIONS; way++)
		bytes[way] = nic->rates[way].value *
			     (double)(nic->statistics->read_ns - before_ns) / SECOND;
}

Test(devices, a_nic_counts_rdma_or_packets_and_never_a_false_zero)
{
	struct drops drops = { 0 };
	double bytes[DIRECTIONS];

	endpoint_read(endpoint_at(NIC));
	put(NIC, "net/eth0/statistics/rx_bytes", "1000");
	put(NIC, "net/eth0/statistics/tx_bytes", "9000");
	put(NIC, RDMA "/port_rcv_data", "1000");
	put(NIC, RDMA "/port_xmit_data", "1000");
	endpoints_scan(&endpoints);
	read_nic(bytes);
	cr_assert(bytes[TO_MEMORY] > 3000 && bytes[TO_MEMORY] < 4500, "%g", bytes[TO_MEMORY]);
	assert_near(bytes[FROM_MEMORY], 9000.0);

	put(NIC, "net/eth0/statistics/tx_bytes", "-1");
	read_nic(bytes);
	cr_assert(isnan(bytes[FROM_MEMORY]));
	put(NIC, "net/eth0/statistics/tx_bytes", "9500");
	read_nic(bytes);
	cr_assert(isnan(bytes[FROM_MEMORY]), "the reading before it failed");
	read_nic(bytes);
	cr_assert_eq(bytes[FROM_MEMORY], 0);

	put(NIC, "net/eth0/statistics/rx_missed_errors", "5");
	put(NIC, "net/eth0/statistics/rx_fifo_errors", "6");
	put(NIC, "net/eth0/statistics/rx_over_errors", "7");
	cr_assert_not(statistic_add_drops(endpoint_at(NIC)->statistics, &(struct drops){ 0 }));
	put(NIC, "net/eth0/statistics/rx_dropped", "8");
	cr_assert(statistic_add_drops(endpoint_at(NIC)->statistics, &drops));
	cr_assert_arr_eq(drops.packets, ((uint64_t[]){ 5, 6, 7, 8 }), sizeof(drops.packets));
}

Test(devices, a_disk_without_iostats_has_no_count)
{
	put(DRIVE, DISK "/queue/iostats", "0");
	endpoint_read(endpoint_at(DRIVE));
	endpoint_read(endpoint_at(DRIVE));
	assert_unavailable(endpoint_at(DRIVE)->rates[TO_MEMORY]);
}

static uint32_t flags_at(struct device_use *use, double rate)
{
	struct endpoint *nic = endpoint_at(NIC);

	path_at(NIC);
	nic->rates[TO_MEMORY] = (struct pcmon_value)PCMON_VALUE_ZERO;
	nic->rates[TO_MEMORY].value = rate;
	device_use_take_path(use, nic->function, use->path_ns + SECOND);
	device_use_take_counts(use, nic, use->path_ns);
	return use->flags;
}

Test(devices, a_slow_link_is_degraded_only_under_its_own_load)
{
	struct device_use use = { 0 };

	cr_assert_eq(flags_at(&use, 5e9), 0);
	put_mode(NIC_PORT, "current", 5, 16);
	cr_assert_eq(flags_at(&use, 5e9), 0, "it may have slowed down after the traffic");
	cr_assert_eq(flags_at(&use, 1e6), 0);
	cr_assert_eq(flags_at(&use, 30e9), 0, "it must have been faster meanwhile");
	cr_assert_eq(use.latest[DEVICE_SHARES].value, 1);
	cr_assert_eq(flags_at(&use, 5e9), ROW_LINK_DEGRADED);
	assert_near(use.latest[DEVICE_SHARES].value, 5e9 / (8e9 * 256 / 280));
}

static const struct pcmon_value *read_gpu(const char *gpus)
{
	load_stand_in(gpus);
	endpoint_read(endpoint_at(GPU));
	sleep(1);
	endpoint_read(endpoint_at(GPU));
	return endpoint_at(GPU)->rates;
}

/* The link is slow, so that even a starved thread sees every wrap. */
Test(devices, a_gpus_counts_of_32_bits_are_followed_through_their_wraps)
{
	const struct pcmon_value *rates;

	put_mode(GPU, "max", 16, 4);
	rates = read_gpu(GPU ",6e9,1e9,32");
	if (rates[TO_MEMORY].status == PCMON_STATUS_DISTURBED)
		cr_skip_test("the thread did not run for half a second");
	cr_assert(rates[TO_MEMORY].value > 5e9 && rates[TO_MEMORY].value < 7e9);
	assert_near(rates[TO_MEMORY].value / rates[FROM_MEMORY].value, 6.0);
}

Test(devices, a_gpus_counts_of_64_bits_are_taken_whole)
{
	const struct pcmon_value *rates = read_gpu(GPU ",1e9,50e9,64");

	cr_assert(rates[FROM_MEMORY].value > 40e9 && rates[FROM_MEMORY].value < 60e9);
	cr_assert_eq(rates[FROM_MEMORY].status, PCMON_STATUS_ESTIMATED);
}

/* The ratio is that of an H100, which counted 293.8 GB for 268.4 GB of writes. */
Test(devices, a_gpus_payload_leaves_out_the_packet_headers_that_nvml_counts)
{
	const struct pcmon_value *rates = read_gpu(GPU ",50e9,1e9,64");

	cr_assert_float_eq(endpoint_payload_rate(endpoint_at(GPU), TO_MEMORY) /
				   rates[TO_MEMORY].value,
			   268.4 / 293.8, 0.001);
}

Test(devices, a_gpu_without_counts_has_its_rate_sampled)
{
	const struct pcmon_value *rates = read_gpu(GPU ",2e9,3e9,sampled");

	assert_near(rates[TO_MEMORY].value, 2e9);
	assert_near(rates[FROM_MEMORY].value, 3e9);
	cr_assert(strstr(rates[TO_MEMORY].reason, "20 ms"));
}

Test(devices, a_gpu_without_either_has_no_bytes)
{
	assert_unavailable(read_gpu(GPU ",2e9,3e9,none")[TO_MEMORY]);
}

Test(devices, nvml_may_fail_to_start)
{
	cr_assert(strstr(read_gpu(NULL)[TO_MEMORY].reason, "does not start"));
}

/* Returns the table of a sample with --device @names, or NULL if those are refused. */
static char *table_of(const char *names, size_t width, size_t height)
{
	struct column_set column_set = { 0 };
	struct filter filter = { 0 };
	struct rows rows = { .column_set = &column_set, .filter = &filter };
	struct text text = { 0 };
	struct pcmon_sample sample = { .end_ns = SECOND };
	char *table = NULL;

	filter_add_device(&filter, names);
	cr_assert(!column_set_choose_views(&column_set, "devices") &&
		  !column_set_choose_fields(&column_set, NULL, NULL));
	rows.frame = (struct frame){ .machine = "",
				     .fields = column_set.fields,
				     .field_count = column_set.field_count };
	if (!device_provider_open(&devices_view, &filter, sysfs_root, &rows.providers[0])) {
		device_provider.prepare(rows.providers[0], &rows.frame);
		device_provider.start(rows.providers[0]);
		cr_assert(rows_lay_out(&rows, NULL, &sample));
		rows_fill(&rows, &sample, false);
		table_fit(&text, &rows.frame, width, height);
		table = format_string("%s", text_string(&text));
		device_provider.close(rows.providers[0]);
	}
	text_free(&text);
	rows_release(&rows);
	column_set_release(&column_set);
	filter_release(&filter);
	return table;
}

Test(devices, every_name_chooses_its_devices, .init = cr_redirect_stderr)
{
	static const struct {
		const char *names;
		bool gpu, nic, drive;
	} cases[] = {
		{ "gpu0,nvme4n1", true, false, true }, { UUID, true, false, false },
		{ "mlx5_0", false, true, false },      { "nvme7,eth0", false, true, true },
		{ "14:00.0", false, true, false },     { UPLINK, true, true, true },
		{ GPU_PORT, true, false, false },
	};

	load_stand_in(GPU ",0,0,32");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *table = table_of(cases[i].names, 100, 50);

		cr_assert(table && !!strstr(table, "13:00.0 gpu0") == cases[i].gpu &&
				  !!strstr(table, "14:00.0 eth0 mlx5_0") == cases[i].nic &&
				  !!strstr(table, "15:00.0 nvme7 nvme4n1") == cases[i].drive,
			  "%s: %s", cases[i].names, table);
		free(table);
	}
	cr_assert(!table_of("gpu1", 100, 50) && !table_of("eth0,", 100, 50) &&
		  !table_of("10:02.0", 100, 50));
	device_names_free();
}

Test(devices, a_table_shows_a_narrower_hop_and_escapes_names)
{
	char *table;

	put_mode(ROOT_PORT, "current", 32, 8);
	put(NIC, "net/\033[2J/statistics/rx_bytes", "0");
	table = table_of(NIC, 100, 50);
	cr_assert(strstr(table, "Socket 1, NUMA node 3\n") && strstr(table, "* Gen5 x16") &&
			  strstr(table, "narrowest hop: Gen5 x8\n") &&
			  strstr(table, "*   degraded"),
		  "%s", table);
	cr_assert(strstr(table, "\\x1b[2J") && !strchr(table, '\033'), "%s", table);
	free(table);
	device_names_free();
}

Test(devices, a_small_screen_keeps_the_device_at_fault)
{
	char *table;

	put_mode(DRIVE_PORT, "current", 16, 2);
	table = table_of(UPLINK, 80, 7);
	cr_assert(strstr(table, "15:00.0 nvme7") && !strstr(table, "eth0") &&
			  strstr(table, "idle rows"),
		  "%s", table);
	free(table);
	device_names_free();
}

Test(devices, a_comma_before_a_space_is_part_of_a_name)
{
	struct filter filter = { 0 };

	filter_add_device(&filter, "Co., Ltd,eth0");
	cr_assert_eq(filter.device_count, 2);
	cr_assert_str_eq(filter.devices[0], "Co., Ltd");
	filter_release(&filter);
}
