// SPDX-License-Identifier: GPL-2.0-only
/* Ties each PCI endpoint to the statistics or the GPU that count its bytes. See endpoints.h. */
#include "endpoints.h"
#include "util/memory.h"
#include "util/utf8.h"

#define PACKET_OVERHEAD 24 /* bytes of header and framing, as in pcmon_link_capacity() */
#define VENDOR_NVIDIA 0x10de
#define BASE_CLASS_DISPLAY 0x03
/* The bits per second of Gen6 x16, for a GPU whose link is unknown. */
#define FASTEST_LINK_BITS (64e9 * 16)

#define OWN_COUNT "the driver's own count, without descriptors and doorbells"
#define ASLEEP "the device is suspended, and reading its counts could wake it"

static bool is_nvidia_gpu(const struct pci_function *function)
{
	return function->vendor == VENDOR_NVIDIA && function->class >> 16 == BASE_CLASS_DISPLAY;
}

/* Loads NVML if a GPU needs it. Returns why a GPU that it does not offer has no counts. */
static const char *load_nvml(struct endpoints *endpoints)
{
	const char *why_not = "NVML does not offer this GPU, as when it is suspended or in a VM";
	bool wanted = false;

	for (size_t i = 0; i < endpoints->tree.count && !endpoints->nvml; i++) {
		const struct pci_function *function = endpoints->tree.functions[i];

		if (!endpoints->with_gpus || !is_nvidia_gpu(function))
			continue;
		if (pci_is_awake(function))
			wanted = true;
		else if (pci_has_driver(function, "nvidia"))
			return "a GPU is suspended, and starting NVML could wake it";
	}
	if (wanted)
		endpoints->nvml = nvml_open(&why_not);
	return why_not;
}

static struct endpoint *find_same(struct endpoint *items, size_t count,
				  const struct pci_function *function)
{
	for (struct endpoint *item = items; count--; item++)
		if (strcmp(item->function->address, function->address) == 0 &&
		    item->function->vendor == function->vendor &&
		    item->function->device == function->device)
			return item;
	return NULL;
}

static bool are_the_same(const struct statistic *a, const struct statistic *b)
{
	while (a && b && strcmp(a->directory, b->directory) == 0 &&
	       a->switched_off == b->switched_off) {
		a = a->next;
		b = b->next;
	}
	return !a && !b;
}

/* Takes over the counts of @old, which is what the previous scan found at this address. */
static void carry_on(struct endpoint *endpoint, struct endpoint *old)
{
	struct statistic *fresh = endpoint->statistics;

	if (!are_the_same(fresh, old->statistics))
		return;
	endpoint->statistics = old->statistics;
	old->statistics = fresh;
	endpoint->gpu = old->gpu;
	old->gpu = NULL;
	endpoint->started = old->started;
}

static void name_endpoint(struct endpoint *endpoint)
{
	struct text names = { 0 }, name = { 0 };

	for (const struct statistic *each = endpoint->statistics; each; each = each->next) {
		name.length = 0;
		text_statistic_name(&name, each);
		if (!has_word(text_string(&names), text_string(&name)))
			text_add_item(&names, " ", text_string(&name));
	}
	if (endpoint->gpu)
		gpu_add_names(endpoint->gpu, &names);
	endpoint->names = printable_copy(text_string(&names));
	text_free(&names);
	text_free(&name);
}

static void set_rates(struct endpoint *endpoint, const double bytes[DIRECTIONS],
		      enum pcmon_status status, const char *reason)
{
	for (size_t way = 0; way < DIRECTIONS; way++) {
		endpoint->rates[way] = (struct pcmon_value)PCMON_VALUE_ZERO;
		endpoint->rates[way].value = bytes ? bytes[way] : 0;
		pcmon_value_degrade(&endpoint->rates[way], status, reason);
	}
}

static void set_unavailable(struct endpoint *endpoint, const char *reason)
{
	set_rates(endpoint, NULL, PCMON_STATUS_UNAVAILABLE, reason);
}

static void release_items(struct endpoint *items, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		statistics_free(items[i].statistics);
		gpu_close(items[i].gpu);
		free(items[i].names);
	}
	free(items);
}

void endpoints_scan(struct endpoints *endpoints)
{
	char *devices = format_string("%s/" PCI_DEVICES, endpoints->sysfs);
	struct endpoints old = *endpoints;
	const char *why_no_gpu;

	pci_tree_scan(&endpoints->tree, endpoints->sysfs);
	why_no_gpu = load_nvml(endpoints);
	endpoints->items = allocate(endpoints->tree.count, sizeof(struct endpoint));
	endpoints->count = 0;
	for (size_t i = 0; i < endpoints->tree.count; i++) {
		const struct pci_function *function = endpoints->tree.functions[i];
		struct endpoint *endpoint = &endpoints->items[endpoints->count], *same;

		if (function->is_bridge)
			continue;
		endpoints->count++;
		endpoint->function = function;
		endpoint->why_uncounted = is_nvidia_gpu(function) ?
						  why_no_gpu :
						  "Linux keeps no byte counts for this device";
		statistics_find(&endpoint->statistics, devices, function->address);
		statistics_find_rdma(&endpoint->statistics, devices, function->address);
		same = find_same(old.items, old.count, function);
		if (same)
			carry_on(endpoint, same);
		if (endpoints->nvml && is_nvidia_gpu(function) && !endpoint->gpu &&
		    pci_is_awake(function)) {
			endpoint->gpu = gpu_open(endpoints->nvml, function->address);
			endpoint->started = false;
		}
		name_endpoint(endpoint);
		set_unavailable(endpoint, endpoint->why_uncounted);
	}
	release_items(old.items, old.count);
	pci_tree_release(&old.tree);
	free(devices);
}

void endpoints_release(struct endpoints *endpoints)
{
	release_items(endpoints->items, endpoints->count);
	pci_tree_release(&endpoints->tree);
	nvml_close(endpoints->nvml);
}

/* An RDMA port's counts come from the card's firmware. The others are in the host's memory. */
static bool would_be_woken(const struct endpoint *endpoint)
{
	for (const struct statistic *each = endpoint->statistics; each; each = each->next)
		if (each->kind == STATISTIC_RDMA)
			return !pci_is_awake(endpoint->function);
	return false;
}

static double max_rate_of(const struct pci_function *function)
{
	const struct link_mode *most = function->link ? &function->link->lower_max : NULL;

	return (most && most->width ? most->speed * 1e6 * most->width : FASTEST_LINK_BITS) / 8;
}

void endpoint_read(struct endpoint *endpoint)
{
	double bytes[DIRECTIONS];

	if (!endpoint->gpu && !endpoint->statistics)
		return;
	if (would_be_woken(endpoint)) {
		set_unavailable(endpoint, ASLEEP);
		endpoint->started = false;
		return;
	}
	statistics_read(endpoint->statistics);
	if (!endpoint->started) {
		if (endpoint->gpu)
			gpu_start(endpoint->gpu, max_rate_of(endpoint->function));
		set_unavailable(endpoint, "its counts have been read only once so far");
		endpoint->started = true;
	} else if (endpoint->gpu) {
		gpu_read(endpoint->gpu, endpoint->rates);
	} else if (statistics_rate(endpoint->statistics, bytes)) {
		set_rates(endpoint, bytes, PCMON_STATUS_ESTIMATED, OWN_COUNT);
	} else {
		set_unavailable(endpoint, "its statistics are off or unreadable, or were reset");
	}
}

double endpoint_payload_rate(const struct endpoint *endpoint, enum direction way)
{
	const struct pci_link *link = endpoint->function->link;
	double payload = link && link->payload ? link->payload : USUAL_PAYLOAD;

	return endpoint->rates[way].value *
	       (endpoint->gpu ? payload / (payload + PACKET_OVERHEAD) : 1);
}
