// SPDX-License-Identifier: GPL-2.0-only
/*
 * The file is meant to be published, so it has only what is listed here. That leaves out the host's
 * name, all serial numbers and UUIDs, and the names of interfaces, which can spell a MAC address.
 * Of config space it has only the registers that pcmon itself reads to find the boxes.
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cpudb/box_probe.h"
#include "cpudb/models.h"
#include "cpudb/pci.h"
#include "host/cpus.h"
#include "host/pci.h"
#include "perf/pmu.h"
#include "report.h"
#include "report_file.h"
#include "util/files.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/utf8.h"

#define MOST_DIES 16

static void put_file(struct text *text, const char *key, const char *directory, const char *name)
{
	char line[256], *printable;

	read_sysfs_line(directory, name, line, sizeof(line));
	printable = printable_copy(line);
	json_put_optional(text, key, printable);
	free(printable);
}

static void put_hex(struct text *text, const char *key, int digits, uint32_t number)
{
	char hex[16];

	snprintf(hex, sizeof(hex), "%0*x", digits, number);
	json_put_string(text, key, hex);
}

static void put_machine(struct text *text, const struct pcmon_info *info)
{
	static const char *const board[] = { "sys_vendor", "product_name", "bios_version" };
	struct utsname kernel = { 0 };
	char *release;

	uname(&kernel);
	release = printable_copy(kernel.release);
	json_put_string(text, "pcmctl_version", PCMON_VERSION);
	json_put_string(text, "backend", info->backend);
	json_put_string(text, "backend_version", info->version);
	json_put_string(text, "kernel", release);
	json_put_string(text, "cpu_name", info->cpu_name);
	json_put_string(text, "cpu_id", info->cpu_id);
	put_file(text, "cpus", SYSFS_DEVICES, ONLINE_CPUS);
	put_file(text, "numa_nodes", SYSFS_DEVICES, "system/node/online");
	for (size_t i = 0; i < ARRAY_SIZE(board); i++)
		put_file(text, board[i], "/sys/class/dmi/id", board[i]);
	free(release);
}

/* Adds the registers from @first to @last. Beyond the first 64 bytes, only root can read them. */
static void put_registers(struct text *text, const struct pci_function *function,
			  unsigned int first, unsigned int last)
{
	char *path = format_string("%s/config", function->directory), key[16];
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	uint32_t value;

	for (unsigned int offset = first; fd >= 0 && offset <= last; offset += sizeof(value)) {
		snprintf(key, sizeof(key), "%03x", offset);
		if (pread(fd, &value, sizeof(value), offset) == sizeof(value))
			put_hex(text, key, 8, value);
	}
	if (fd >= 0)
		close(fd);
	free(path);
}

static bool is_iio_probe(const struct cpudb_box_probe *probe)
{
	return probe->type->scope == PCMON_SCOPE_STACK;
}

/* Adds what the firmware has written into one of the CPU's own functions about stacks and sockets. */
static void put_maps(struct text *text, const struct pci_function *function,
		     const struct cpudb_model *model)
{
	const struct cpudb_ubox *ubox = NULL;

	json_open(text, "registers", '{');
	if (function->device == MESH2IIO_DEVICE)
		put_registers(text, function, SAD_CONTROL_CFG, SAD_CONTROL_CFG);
	if (function->device == MSM_DEVICE) {
		put_registers(text, function, cpudb_msm_bus_register(0), MSM_VALID_BUSES);
		put_registers(text, function, cpudb_msm_bus_register(MSM_BUS_IDS / 2),
			      cpudb_msm_bus_register(MSM_BUS_IDS - 1));
	}
	for (const struct cpudb_box_probe *const *each = model->probes; *each; each++) {
		const struct cpudb_box_probe *probe = *each;
		const struct cpudb_stacks_by_die *dies =
			is_iio_probe(probe) ? probe->iio.stacks_by_die : NULL;

		ubox = ubox ?: probe->ubox;
		if (dies && function->device == dies->device)
			put_registers(text, function, dies->offset, dies->offset);
		if (probe->method == CPUDB_PROBE_CHA && function->device == probe->cha.capid_device)
			put_registers(text, function, probe->cha.capid_offset,
				      probe->cha.capid_offset + 4);
	}
	if (ubox && function->device == ubox->device) {
		put_registers(text, function, ubox->node_id, ubox->node_id);
		put_registers(text, function, ubox->node_map, ubox->node_map);
	}
	json_close(text, '}');
}

static void put_mode(struct text *text, const char *key, struct link_mode mode)
{
	if (!mode.width)
		return;
	json_open(text, key, '{');
	json_put_unsigned(text, "speed", mode.speed);
	json_put_unsigned(text, "width", mode.width);
	json_close(text, '}');
}

static void put_function(struct text *text, const struct pci_function *function,
			 const struct cpudb_model *model)
{
	const struct pci_link *link = function->is_virtual ? NULL : function->link;

	json_open(text, NULL, '{');
	json_put_string(text, "address", function->address);
	json_put_optional(text, "bridge", function->parent ? function->parent->address : NULL);
	put_hex(text, "vendor", 4, function->vendor);
	put_hex(text, "device", 4, function->device);
	put_hex(text, "class", 6, function->class);
	if (function->numa_node != PCI_UNKNOWN)
		json_put_unsigned(text, "numa_node", function->numa_node);
	json_put_flag(text, "virtual", function->is_virtual);
	if (link) {
		put_mode(text, "link", link->now);
		put_mode(text, "upper_max", link->upper_max);
		put_mode(text, "lower_max", link->lower_max);
	}
	if (link && link->payload)
		json_put_unsigned(text, "max_payload", link->payload);
	if (model && function->vendor == CPUDB_INTEL && !function->parent && !function->is_bridge)
		put_maps(text, function, model);
	json_close(text, '}');
}

static void put_functions(struct text *text)
{
	const struct cpudb_model *model = cpu_model_here();
	struct pci_tree tree = { 0 };

	pci_tree_scan_all(&tree, SYSFS_ROOT);
	pci_tree_read_links(&tree);
	json_open(text, "functions", '[');
	for (size_t i = 0; i < tree.count; i++)
		put_function(text, tree.functions[i], model);
	json_close(text, ']');
	pci_tree_release(&tree);
}

static int is_uncore_pmu(const struct dirent *entry)
{
	return strncmp(entry->d_name, "uncore_", strlen("uncore_")) == 0;
}

/* Linux's own view of the boxes, with the root bus or the peer that it gives each on each die. */
static void put_pmus(struct text *text)
{
	struct dirent **entries = NULL;
	int count = scandir(PERF_PMU_ROOT, &entries, is_uncore_pmu, versionsort);

	json_open(text, "pmus", '[');
	for (int i = 0; i < count; i++) {
		char *directory = format_string(PERF_PMU_ROOT "/%s", entries[i]->d_name), die[16];

		json_open(text, NULL, '{');
		json_put_string(text, "name", entries[i]->d_name);
		put_file(text, "cpumask", directory, "cpumask");
		for (int number = 0; number < MOST_DIES; number++) {
			snprintf(die, sizeof(die), "die%d", number);
			put_file(text, die, directory, die);
		}
		json_close(text, '}');
		free(directory);
		free(entries[i]);
	}
	json_close(text, ']');
	free(entries);
}

static void put_node(struct text *text, const struct pcmon_node *node)
{
	json_open(text, NULL, '{');
	json_put_unsigned(text, "socket", node->socket);
	json_put_string(text, "name", node->name);
	if (node->scope == PCMON_SCOPE_PORT) {
		json_put_string(text, "stack", node->parent->name);
		put_hex(text, "parts", 2, node->parts);
		json_put_string(text, "measurement", measurement_word(node->measurement));
	} else {
		json_put_string(text, "type", node->box_type);
		json_put_unsigned(text, "index", node->index);
	}
	if (node->scope == PCMON_SCOPE_STACK && PCMON_HAS(node, PCMON_A_NODE_PCI_BUS)) {
		put_hex(text, "domain", 4, node->pci_domain);
		put_hex(text, "bus", 2, node->pci_bus);
	}
	json_close(text, '}');
}

static void put_nodes(struct text *text, const struct pcmon_topology *topology, bool ports)
{
	const struct pcmon_node *root = pcmon_topology_root(topology);

	json_open(text, ports ? "ports" : "boxes", '[');
	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root))
		if (ports ? node->scope == PCMON_SCOPE_PORT :
			    PCMON_HAS(node, PCMON_A_NODE_BOX_TYPE))
			put_node(text, node);
	json_close(text, ']');
}

static void put_rate(struct text *text, const char *key, const struct pcmon_value *rate)
{
	json_open(text, key, '{');
	json_put_number(text, "value", rate->value, 0);
	json_put_string(text, "status", pcmon_status_name(rate->status));
	json_put_optional(text, "reason", rate->reason);
	json_close(text, '}');
}

static void put_results(struct text *text, const struct selftest *test)
{
	json_open(text, "against_the_kernel", '[');
	for (const struct check *check = test->checks; check < test->checks + test->check_count;
	     check++) {
		json_open(text, NULL, '{');
		json_put_unsigned(text, "socket", check->row->socket);
		json_put_string(text, "stack", check->row->stack);
		json_put_optional(text, "port", check->row->port);
		json_put_string(text, "metric", direction_metrics[check->direction]);
		put_rate(text, "counted", &check->counted);
		if (check->has_statistics) {
			json_put_number(text, "kernel", check->kernel, 0);
			json_put_string(text, "verdict", verdict_words[check_verdict(check)]);
		}
		json_close(text, '}');
	}
	json_close(text, ']');
	json_open(text, "against_perf", '[');
	for (size_t i = 0; i < test->pairs.count; i++) {
		const struct pair *pair = &test->pairs.items[i];

		json_open(text, NULL, '{');
		json_put_string(text, "place", pair->place);
		json_put_string(text, "metric", pair->metric);
		put_rate(text, "module", &pair->module);
		put_rate(text, "perf", &pair->perf);
		json_put_string(text, "verdict", verdict_words[pair_verdict(pair)]);
		json_close(text, '}');
	}
	json_close(text, ']');
}

void report_file_render(struct text *text, const struct selftest *test, int status)
{
	json_open(text, NULL, '{');
	put_machine(text, test->info);
	json_put_unsigned(text, "status", status);
	put_functions(text);
	put_pmus(text);
	put_nodes(text, test->frame->topology, false);
	put_nodes(text, test->frame->topology, true);
	put_results(text, test);
	json_close_line(text);
}
