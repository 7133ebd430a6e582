// SPDX-License-Identifier: GPL-2.0-only
#include "choices.h"
#include "machine.h"

#define MAX_OPTIONS 3

struct choice {
	const char *name;
	const char *options[MAX_OPTIONS + 1];
	/* Whether this CPU has the choice. NULL means that every CPU has. */
	bool (*applies)(void);
	/* Changes whatever does not look the option up each time. It may be NULL. */
	void (*apply)(struct sim_request *request);
};

static const struct choice choices[SIM_CHOICES] = {
	[SIM_CHOICE_PEER_READS] = { "peer-reads", { "as-listed", "requests-only" } },
	[SIM_CHOICE_PEER_ROUTE] = { "peer-route", { "local", "remote", "confined" } },
	[SIM_CHOICE_REQUEST_PARTS] = { "request-parts", { "each", "all" } },
	[SIM_CHOICE_FREE_RUNNING_PEERS] = { "free-running-peers", { "counted", "ignored" } },
};

/* Every socket has the same options, in a copy that its own lock guards. */
static u8 chosen[SIM_MAX_SOCKETS][SIM_CHOICES];

unsigned int sim_chosen(const struct sim_socket *socket, enum sim_choice choice)
{
	return chosen[socket->id][choice];
}

static bool applies(enum sim_choice choice)
{
	return !choices[choice].applies || (sim_machine.generation && choices[choice].applies());
}

/* Running counters keep what they have counted under the old option. */
static void set_option(struct sim_request *request, enum sim_choice choice, unsigned int option)
{
	struct sim_socket *socket;
	struct sim_box *box;

	if (chosen[0][choice] == option)
		return;
	sim_for_each_socket(socket) {
		unsigned long flags = sim_socket_enter(socket);

		sim_for_each_box(box, socket)
			sim_box_pause(box);
		chosen[socket->id][choice] = option;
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
				  choices[choice].options[chosen[0][choice]]);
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
