// SPDX-License-Identifier: GPL-2.0-only
/* Names PCI functions, from pci.ids through libpci and from sysfs. See devices.h. */
#include <dirent.h>
#include <limits.h>
#include <malloc.h>
#include <pci/pci.h>
#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>

#include "devices.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/utf8.h"

static struct known_name {
	struct known_name *next;
	uint32_t vendor, device;
	char name[256];
} * known_names;

/* These last as long as the process, since a choice of devices may outlive a session. */
static struct alias {
	struct alias *next;
	char address[24];
	uint32_t model;
	char name[32];
} * aliases;

static jmp_buf libpci_error_jump;

static const char *find_name(uint32_t vendor, uint32_t device)
{
	for (const struct known_name *known = known_names; known; known = known->next)
		if (known->vendor == vendor && known->device == device)
			return known->name;
	return NULL;
}

/*
 * On a damaged pci.ids, libpci calls this handler, which must not return. The default one exits.
 * This one jumps back to look_up(), so that the device keeps its numeric name.
 */
static void __attribute__((noreturn)) on_libpci_error(char *format UNUSED, ...)
{
	longjmp(libpci_error_jump, 1);
}

static void ignore_message(char *format UNUSED, ...)
{
}

static void look_up(struct pci_access *pci, struct known_name *known)
{
	const int flags = PCI_LOOKUP_VENDOR | PCI_LOOKUP_DEVICE | PCI_LOOKUP_NO_HWDB;
	char buffer[sizeof(known->name)];

	snprintf(known->name, sizeof(known->name), "Device %04x:%04x", known->vendor,
		 known->device);
	if (setjmp(libpci_error_jump) == 0)
		utf8_copy(known->name, sizeof(known->name),
			  pci_lookup_name(pci, buffer, sizeof(buffer), flags, known->vendor,
					  known->device));
}

static struct pci_access *open_list(const char *path)
{
	struct pci_access *pci = pci_alloc();

	pci->error = on_libpci_error;
	pci->warning = ignore_message;
	pci->debug = ignore_message;
	if (path)
		pci_set_name_list_path(pci, (char *)path, 0);
	return pci;
}

/* Adds a device's model to the known names. pci.ids is opened when the first name needs it. */
static void load_name(struct pci_access **pci, const struct pcmon_node *node, const char *ids_path)
{
	struct known_name *known;

	if (node->scope != PCMON_SCOPE_DEVICE || find_name(node->pci_vendor, node->pci_device))
		return;
	if (!*pci)
		*pci = open_list(ids_path);
	known = allocate(1, sizeof(*known));
	known->vendor = node->pci_vendor;
	known->device = node->pci_device;
	look_up(*pci, known);
	known->next = known_names;
	known_names = known;
}

static void close_list(struct pci_access *pci)
{
	if (!pci)
		return;
	pci_cleanup(pci);
	malloc_trim(0);
}

void device_names_load(const struct pcmon_topology *topology, const char *ids_path)
{
	const struct pcmon_node *root = pcmon_topology_root(topology);
	struct pci_access *pci = NULL;

	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root))
		load_name(&pci, node, ids_path);
	close_list(pci);
}

void device_names_load_for(const struct pcmon_node *nodes, size_t count)
{
	struct pci_access *pci = NULL;

	for (size_t i = 0; i < count; i++)
		load_name(&pci, &nodes[i], NULL);
	close_list(pci);
}

void device_names_free(void)
{
	while (known_names) {
		struct known_name *known = known_names;

		known_names = known->next;
		free(known);
	}
}

bool node_is_endpoint(const struct pcmon_node *node)
{
	return node->scope == PCMON_SCOPE_DEVICE && !(node->flags & PCMON_NODE_BRIDGE);
}

static int is_kernel_name(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && strncmp(entry->d_name, "controlD", 8) != 0;
}

static const char *find_alias(const char *address, uint32_t model)
{
	for (const struct alias *alias = aliases; alias; alias = alias->next)
		if (alias->model == model && strcmp(alias->address, address) == 0)
			return alias->name;
	return "";
}

void device_add_alias(const char *address, uint32_t model, const char *name)
{
	struct alias *alias;

	if (*find_alias(address, model))
		return;
	alias = allocate(1, sizeof(*alias));
	snprintf(alias->address, sizeof(alias->address), "%s", address);
	alias->model = model;
	utf8_copy(alias->name, sizeof(alias->name), name);
	alias->next = aliases;
	aliases = alias;
}

static char *read_kernel_names(const char *directory, const char *alias)
{
	static const char *const classes[] = { "net", "nvme", "infiniband", "drm", "accel" };
	struct text names = { 0 };
	char *result;

	text_add(&names, alias);
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		char *path = format_string("%s/%s", directory, classes[i]);
		struct dirent **entries = NULL;
		int count = scandir(path, &entries, is_kernel_name, versionsort);

		for (int entry = 0; entry < count; entry++) {
			text_add_item(&names, " ", entries[entry]->d_name);
			free(entries[entry]);
		}
		free(entries);
		free(path);
	}
	result = printable_copy(text_string(&names));
	text_free(&names);
	return result;
}

static char *read_driver(const char *directory)
{
	char *path = format_string("%s/driver", directory);
	char target[PATH_MAX];
	ssize_t length = readlink(path, target, sizeof(target) - 1);

	free(path);
	target[length < 0 ? 0 : length] = '\0';
	return printable_copy(basename(target));
}

void device_name_model(struct device *device)
{
	const char *name = find_name(device->model >> 16, device->model & 0xffff);

	free(device->name);
	device->name = printable_copy(name ? name : "");
}

void device_describe(struct device *device, const struct pcmon_node *node, const char *sysfs)
{
	char *directory;

	snprintf(device->address, sizeof(device->address), "%04x:%02x:%02x.%x", node->pci_domain,
		 node->pci_bus & 0xff, node->pci_devfn >> 3 & 0x1f, node->pci_devfn & 7);
	directory = format_string("%s/%s", sysfs, device->address);
	device->model = node->pci_vendor << 16 | (node->pci_device & 0xffff);
	device->name = NULL;
	device_name_model(device);
	device->kernel_names =
		read_kernel_names(directory, find_alias(device->address, device->model));
	device->driver = read_driver(directory);
	free(directory);
}

void device_init_unnamed(struct device *device, const char *address)
{
	*device = (struct device){ .name = allocate(1, 1),
				   .kernel_names = allocate(1, 1),
				   .driver = allocate(1, 1) };
	snprintf(device->address, sizeof(device->address), "%s", address);
}

void device_copy(struct device *copy, const struct device *device)
{
	*copy = *device;
	copy->name = printable_copy(device->name);
	copy->kernel_names = printable_copy(device->kernel_names);
	copy->driver = printable_copy(device->driver);
}

bool device_is_same(const struct device *a, const struct device *b)
{
	return a->model == b->model && strcmp(a->address, b->address) == 0;
}

void device_release(struct device *device)
{
	free(device->name);
	free(device->kernel_names);
	free(device->driver);
}

const char *short_address(const char *address)
{
	return strncmp(address, "0000:", 5) == 0 ? address + 5 : address;
}

const char *device_label(const struct device *device)
{
	return *device->kernel_names ? device->kernel_names : short_address(device->address);
}

void text_device(struct text *text, const struct device *device)
{
	text_printf(text, "%s%s%s", device->kernel_names, *device->kernel_names ? " " : "",
		    device->name);
	if (*device->driver)
		text_printf(text, " (%s)", device->driver);
}

void device_put_json(struct text *text, const char *key, const struct device *device)
{
	json_open(text, key, '{');
	json_put_string(text, "address", device->address);
	json_put_optional(text, "name", device->name);
	json_put_optional(text, "driver", device->driver);
	json_put_words(text, "kernel_names", device->kernel_names, ' ');
	json_close(text, '}');
}

void text_link(struct text *text, uint32_t speed, uint32_t width)
{
	static const uint32_t speeds[] = { 2500, 5000, 8000, 16000, 32000, 64000, 128000 };

	if (!width) {
		text_add(text, "link down");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(speeds); i++)
		if (speeds[i] == speed)
			text_printf(text, "Gen%zu ", i + 1);
	text_printf(text, "x%u", width);
}
