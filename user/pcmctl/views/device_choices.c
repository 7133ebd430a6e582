// SPDX-License-Identifier: GPL-2.0-only
/* Matches the arguments of --device against the endpoints. See device_choices.h. */
#include "device_choices.h"
#include "util/memory.h"
#include "util/message.h"

struct search {
	struct device_choices *choices;
	const struct filter *filter;
	const struct endpoints *endpoints;
	const struct device *devices;
};

static struct device *add_choice(struct device_choices *choices, enum choice_kind kind,
				 const char *name, const struct device *device)
{
	struct device_choice *choice;

	choices->items = reallocate(choices->items, choices->count + 1, sizeof(*choice));
	choice = &choices->items[choices->count++];
	*choice = (struct device_choice){ .kind = kind, .name = name };
	device_copy(&choice->device, device);
	return &choice->device;
}

static bool may_be_on_the_sockets(const struct search *search, size_t i)
{
	int socket = search->endpoints->items[i].function->socket;

	return socket == PCI_UNKNOWN || filter_has_socket(search->filter, socket);
}

static bool choose_by_address(struct search *search, const char *name,
			      const struct pci_address *address)
{
	for (size_t i = 0; i < search->endpoints->count; i++) {
		const struct pci_function *function = search->endpoints->items[i].function;
		struct device *chosen;

		while (function && memcmp(&function->numbers, address, sizeof(*address)) != 0)
			function = function->parent;
		if (!function || !may_be_on_the_sockets(search, i))
			continue;
		chosen = add_choice(search->choices,
				    function->is_bridge ? CHOICE_PORT : CHOICE_DEVICE, name,
				    &search->devices[i]);
		memcpy(chosen->address, function->address, sizeof(chosen->address));
		return true;
	}
	return false;
}

static bool choose_by_name(struct search *search, const char *name, enum choice_kind kind)
{
	size_t before = search->choices->count;

	for (size_t i = 0; i < search->endpoints->count; i++)
		if (may_be_on_the_sockets(search, i) &&
		    device_has_name(&search->devices[i], kind, name))
			add_choice(search->choices, kind, name, &search->devices[i]);
	return search->choices->count > before;
}

static bool choose(struct search *search, const char *name)
{
	struct pci_address address;

	if (parse_pci_address(name, &address))
		return choose_by_address(search, name, &address);
	return *name && (choose_by_name(search, name, CHOICE_DEVICE) ||
			 choose_by_name(search, name, CHOICE_DRIVER) ||
			 choose_by_name(search, name, CHOICE_MODEL));
}

int device_choices_resolve(struct device_choices *choices, const struct filter *filter,
			   const struct endpoints *endpoints, const struct device *devices)
{
	struct search search = {
		.choices = choices, .filter = filter, .endpoints = endpoints, .devices = devices
	};

	for (size_t i = 0; i < filter->device_count; i++)
		if (!choose(&search, filter->devices[i]))
			return fail(
				"no device%s matches '%s'; 'pcmctl watch devices' shows what there is",
				filter->socket_count ? " on that socket" : "", filter->devices[i]);
	return 0;
}

static bool matches(const struct device_choice *choice, const struct pci_function *function,
		    const struct device *device)
{
	if (choice->kind == CHOICE_DEVICE)
		return device_is_same(&choice->device, device);
	if (choice->kind != CHOICE_PORT)
		return device_is_same(&choice->device, device) ||
		       device_has_name(device, choice->kind, choice->name);
	while (function && strcmp(function->address, choice->device.address) != 0)
		function = function->parent;
	return function;
}

bool device_choices_have(const struct device_choices *choices, const struct pci_function *function,
			 const struct device *device)
{
	for (size_t i = 0; i < choices->count; i++)
		if (matches(&choices->items[i], function, device))
			return true;
	return !choices->count;
}

void device_choices_release(struct device_choices *choices)
{
	for (size_t i = 0; i < choices->count; i++)
		device_release(&choices->items[i].device);
	free(choices->items);
}
