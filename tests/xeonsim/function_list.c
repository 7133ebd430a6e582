// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "function_list.h"

#define LAST_SLOT 0x1f
#define LAST_FUNCTION 7
#define LAST_CLASS 0xffffff
#define NAMELESS_ID 0xfffe /* the model's id for a function that it does not know */

struct span {
	unsigned int first, last;
};

/* SLOT[-SLOT].FUNCTION[-FUNCTION]=[VENDOR:]DEVICE[+] */
struct entry {
	struct span slots, functions;
	struct sim_identity identity;
	bool rising; /* each function's id is one above that of the one before */
};

struct cpu_function {
	struct list_head list;
	const struct sim_root_bus *bus;
	u8 devfn;
	struct sim_identity identity;
};

static LIST_HEAD(cpu_functions);

/* Each of these reads from *@text, moves it on, and returns whether it found what it expected. */
static bool take_char(const char **text, char wanted)
{
	if (**text != wanted)
		return false;
	++*text;
	return true;
}

static bool take_hex(const char **text, unsigned int max, unsigned int *value)
{
	int length;

	if (sscanf(*text, "%x%n", value, &length) != 1 || *value > max)
		return false;
	*text += length;
	return true;
}

static bool take_range(const char **text, unsigned int max, struct span *range)
{
	if (!take_hex(text, max, &range->first))
		return false;
	range->last = range->first;
	if (take_char(text, '-') && !take_hex(text, max, &range->last))
		return false;
	return range->last >= range->first;
}

static bool take_identity(const char **text, struct sim_identity *identity)
{
	unsigned int vendor = PCI_VENDOR_ID_INTEL, device;

	if (!take_hex(text, U16_MAX, &device))
		return false;
	if (take_char(text, ':')) {
		vendor = device;
		if (!take_hex(text, U16_MAX, &device))
			return false;
	}
	identity->vendor = vendor;
	identity->device = device;
	return true;
}

static bool take_entry(const char **text, struct entry *entry)
{
	if (!take_range(text, LAST_SLOT, &entry->slots) || !take_char(text, '.') ||
	    !take_range(text, LAST_FUNCTION, &entry->functions) || !take_char(text, '=') ||
	    !take_identity(text, &entry->identity))
		return false;
	entry->rising = take_char(text, '+');
	return true;
}

static unsigned int hex_of(struct sim_request *request, const char *word, const char *what,
			   unsigned int max)
{
	unsigned int value;

	if (!kstrtouint(word, 16, &value) && value <= max)
		return value;
	sim_fail(request, "%s must be hexadecimal and at most %x, not '%s'", what, max, word);
	return 0;
}

static struct entry entry_of(struct sim_request *request, const char *word, u32 class)
{
	struct entry entry = { .identity.class = class };
	const char *text = word;

	if (!take_entry(&text, &entry) || *text)
		sim_fail(request, "functions look like 04.0=2021 or 00.0-3=15b3:1019, not '%s'",
			 word);
	return entry;
}

unsigned int sim_parse_hex(struct sim_request *request, const char *what, unsigned int max)
{
	return hex_of(request, sim_word(request, what), what, max);
}

struct sim_identity sim_parse_identity(struct sim_request *request, u32 class)
{
	const char *word = sim_word(request, "the id"), *text = word;
	struct sim_identity identity = { .class = class };

	if (!take_identity(&text, &identity) || *text)
		sim_fail(request, "an id looks like 10b5:8747, not '%s'", word);
	return identity;
}

struct sim_identity sim_parse_function(struct sim_request *request, u32 class, u8 *devfn)
{
	struct entry entry = entry_of(request, sim_word(request, "SLOT.FUNCTION=ID"), class);

	if (entry.slots.last != entry.slots.first || entry.functions.last != entry.functions.first)
		sim_fail(request, "this line takes one function, not a range");
	*devfn = PCI_DEVFN(entry.slots.first, entry.functions.first);
	return entry.identity;
}

static void handle_entry(struct sim_request *request, const struct entry *entry,
			 sim_function_handler *handle)
{
	unsigned int slot, number;

	for (slot = entry->slots.first; slot <= entry->slots.last; slot++) {
		struct sim_identity identity = entry->identity;

		for (number = entry->functions.first; number <= entry->functions.last; number++) {
			if (request->failed)
				return;
			handle(request, PCI_DEVFN(slot, number), identity);
			identity.device += entry->rising;
		}
	}
}

void sim_parse_function_list(struct sim_request *request, sim_function_handler *handle)
{
	u32 class = sim_parse_hex(request, "the class", LAST_CLASS);

	do {
		const char *word = sim_word(request, "SLOT.FUNCTION=ID");

		if (strchr(word, '=')) {
			struct entry entry = entry_of(request, word, class);

			handle_entry(request, &entry, handle);
		} else {
			class = hex_of(request, word, "the class", LAST_CLASS);
		}
	} while (sim_more(request));
}

void sim_list_cpu_function(struct sim_request *request, const struct sim_root_bus *bus, u8 devfn,
			   struct sim_identity identity)
{
	struct cpu_function *listed = kmalloc(sizeof(*listed), GFP_KERNEL);

	if (!listed) {
		sim_fail(request, "out of memory");
		return;
	}
	*listed = (struct cpu_function){ .bus = bus, .devfn = devfn, .identity = identity };
	list_add_tail(&listed->list, &cpu_functions);
}

/* A real machine lacks some of the links and memory controllers that its CPU model can have. */
static void hide_models_functions(const struct sim_root_bus *bus)
{
	unsigned int devfn;

	for (devfn = 0; devfn <= U8_MAX; devfn++) {
		struct sim_function *function = sim_pci_find_function(bus, devfn);

		if (function && function->of_model)
			function->absent = true;
	}
}

static void add_listed(struct sim_request *request, const struct cpu_function *listed)
{
	const struct sim_root_bus *bus = listed->bus;
	struct sim_function *function = sim_pci_find_function(bus, listed->devfn);

	if (function && function->of_model) {
		u16 id = sim_config_get(function, PCI_DEVICE_ID, 2);

		if (id != NAMELESS_ID && id != listed->identity.device)
			sim_fail(request, "the model has a function %04x at %s, not %04x", id,
				 function->name, listed->identity.device);
		function->absent = false;
	} else {
		function = sim_pci_add_function(request, bus, bus->numbers.start, listed->devfn);
	}
	if (function)
		sim_pci_init(function, listed->identity);
}

void sim_add_listed_cpu_functions(struct sim_request *request)
{
	const struct sim_root_bus *previous = NULL;
	struct cpu_function *listed, *next;

	list_for_each_entry(listed, &cpu_functions, list) {
		if (listed->bus != previous)
			hide_models_functions(listed->bus);
		previous = listed->bus;
	}
	list_for_each_entry_safe(listed, next, &cpu_functions, list) {
		add_listed(request, listed);
		list_del(&listed->list);
		kfree(listed);
	}
}
