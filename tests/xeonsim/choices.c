// SPDX-License-Identifier: GPL-2.0-only
#include "accelerator.h"
#include "choices.h"
#include "cxl.h"
#include "hbm.h"
#include "iio.h"
#include "machine.h"

#define MAX_OPTIONS 5

struct choice {
	const char *name;
	const char *options[MAX_OPTIONS + 1];
	/* Whether this CPU has the choice. NULL means that every CPU has. */
	bool (*applies)(void);
	/* Updates any state that was derived from the old option. It may be NULL. */
	void (*apply)(struct sim_request *request);
};

static bool is_skylake(void)
{
	return sim_machine.cpu_model == &sim_skx;
}

static bool is_sapphire_rapids(void)
{
	return sim_machine.cpu_model == &sim_spr;
}

static bool is_sapphire_or_emerald_rapids(void)
{
	return is_sapphire_rapids() || sim_machine.cpu_model == &sim_emr;
}

static bool has_discovery(void)
{
	return sim_machine.cpu_model->discovery;
}

static bool can_have_cxl(void)
{
	const struct sim_box_type *const *type;

	for (type = sim_machine.cpu_model->box_types; *type; type++) {
		if ((*type)->unit_type == SIM_UNIT_CXLCM)
			return true;
	}
	return false;
}

static bool can_have_dsa(void)
{
	return sim_die() && sim_die()->builtins[SIM_DSA].id;
}

static bool can_move_global_control(void)
{
	return sim_machine.cpu_model->global_control.other_addresses;
}

static const u16 qat_ids[] = { 0x4940, 0x4942, 0x4944 }; /* by option */

static bool is_qat(const struct sim_function *function)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(qat_ids); i++) {
		if (sim_config_get(function, PCI_VENDOR_ID, 4) ==
		    (qat_ids[i] << 16 | PCI_VENDOR_ID_INTEL))
			return true;
	}
	return false;
}

/* Linux reads a function's id only when it finds the function. */
static void change_qat_ids(struct sim_request *request)
{
	const struct sim_device *device;

	list_for_each_entry(device, &sim_machine.devices, on_machine) {
		struct sim_function *function = device->function;

		if (!is_qat(function))
			continue;
		sim_pci_hot_remove(function);
		sim_config_set(function, PCI_DEVICE_ID, 2,
			       qat_ids[sim_chosen(device->socket, SIM_CHOICE_QAT_ID)]);
		sim_pci_hot_add(function);
	}
}

static const struct choice choices[SIM_CHOICES] = {
	[SIM_CHOICE_PEER_READS] = { "peer-reads", { "as-listed", "requests-only" } },
	[SIM_CHOICE_PEER_ROUTE] = { "peer-route", { "local", "remote", "confined" } },
	[SIM_CHOICE_OUTBOUND_PEERS] = { "outbound-peers", { "separate", "included" }, is_skylake },
	[SIM_CHOICE_REQUEST_PARTS] = { "request-parts", { "each", "all" } },
	[SIM_CHOICE_FREE_RUNNING_PEERS] = { "free-running-peers", { "counted", "ignored" } },
	[SIM_CHOICE_FREE_RUNNING_COUNTS] = { "free-running-counts",
					     { "exact", "dead", "gated", "coarse", "other-unit" } },
	[SIM_CHOICE_CONFIG_READS] = { "config-reads",
				      { "counted", "silent", "completions-only", "noisy",
					"everywhere" } },
	[SIM_CHOICE_VMD_PARTS] = { "vmd-parts", { "usual", "reversed" } },
	[SIM_CHOICE_PARTS] = { "parts", { "pcm", "intel" }, is_sapphire_or_emerald_rapids },
	[SIM_CHOICE_QAT_ID] = { "qat-id",
				{ "usual", "4942", "4944" },
				is_sapphire_or_emerald_rapids,
				change_qat_ids },
	[SIM_CHOICE_UNIT_IDS] = { "unit-ids",
				  { "slots", "shuffled" },
				  has_discovery,
				  sim_discovery_rewrite },
	[SIM_CHOICE_FREEZE_BIT] = { "freeze-bit", { "readable", "write-only" } },
	[SIM_CHOICE_GLOBAL_CONTROL] = { "global-control",
					{ "usual", "moved", "per-table" },
					can_move_global_control,
					sim_discovery_rewrite },
	[SIM_CHOICE_UPI_STATUS] = { "upi-status",
				    { "present", "absent" },
				    NULL,
				    sim_describe_links },
	[SIM_CHOICE_HBM] = { "hbm",
			     { "none", "32", "64" },
			     is_sapphire_rapids,
			     sim_apply_hbm_choice },
	[SIM_CHOICE_CXL] = { "cxl", { "none", "32", "64" }, can_have_cxl, sim_apply_cxl_choice },
	[SIM_CHOICE_DRAM_ENERGY] = { "dram-energy", { "counting", "stuck" } },
	[SIM_CHOICE_ACCELERATORS] = { "accelerators",
				      { "plain", "idxd" },
				      can_have_dsa,
				      sim_apply_accelerator_choice },
};

static bool applies(enum sim_choice choice)
{
	return !choices[choice].applies || (sim_machine.cpu_model && choices[choice].applies());
}

/* Running counters keep what they have counted under the old option. */
static void set_option(struct sim_request *request, enum sim_choice choice, unsigned int option)
{
	struct sim_socket *socket;
	struct sim_box *box;

	if (sim_chosen(sim_machine.sockets, choice) == option)
		return;
	sim_for_each_socket(socket) {
		unsigned long flags = sim_socket_enter(socket);

		sim_for_each_box(box, socket)
			sim_box_pause(box);
		socket->chosen[choice] = option;
		sim_iio_apply_choices(socket);
		sim_for_each_box(box, socket)
			sim_box_apply_freeze(box);
		sim_socket_leave(socket, flags);
	}
	if (choices[choice].apply)
		choices[choice].apply(request);
}

static void list_choices(struct sim_request *request)
{
	enum sim_choice choice;

	for (choice = SIM_NO_CHOICE + 1; choice < SIM_CHOICES; choice++) {
		if (applies(choice))
			sim_reply(request, "%s %s\n", choices[choice].name,
				  choices[choice].options[sim_chosen(sim_machine.sockets, choice)]);
	}
}

static void parse_option(struct sim_request *request, enum sim_choice choice)
{
	const char *const *options = choices[choice].options;
	unsigned int option, count = 0;

	while (options[count])
		count++;
	option = sim_choice(request, "OPTION", options, count);
	if (!applies(choice))
		sim_fail(request, "this CPU has no choice of %s", choices[choice].name);
	if (choice == SIM_CHOICE_ACCELERATORS && option != sim_chosen(sim_machine.sockets, choice))
		sim_require_no_idxd(request);
	if (sim_parsed(request))
		set_option(request, choice, option);
}

void sim_choose(struct sim_request *request)
{
	enum sim_choice choice;

	if (!sim_more(request)) {
		list_choices(request);
		return;
	}
	for (choice = SIM_NO_CHOICE + 1; choice < SIM_CHOICES; choice++) {
		if (sim_accept(request, choices[choice].name)) {
			parse_option(request, choice);
			return;
		}
	}
	sim_fail(request, "unknown choice '%s'; `xeonsim choose` lists them",
		 sim_word(request, "NAME"));
}

void sim_choices_reset(struct sim_request *request)
{
	enum sim_choice choice;

	for (choice = SIM_NO_CHOICE + 1; choice < SIM_CHOICES; choice++)
		set_option(request, choice, 0);
}
