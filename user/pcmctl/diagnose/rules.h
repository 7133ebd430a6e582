/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of rules. docs/reference/diagnose.md gives the reason for each threshold. */
#ifndef PCMCTL_DIAGNOSE_RULES_H
#define PCMCTL_DIAGNOSE_RULES_H

#include "checks.h"

/**
 * struct rule - one thing that can be wrong; exactly one of its checks is set
 * @id: Its name in the output.
 * @check_link: Judges the link below a port.
 * @check_device: Judges an endpoint.
 * @check_stack: Judges a stack.
 * @check_socket: Judges a socket.
 * @needs: For a stack or a socket, the figure without which there is nothing to judge.
 * @is_event: One window is enough. Other findings must last to be problems.
 * @advice: What to do, unless the verdict has advice of its own.
 */
struct rule {
	const char *id;
	function_check *check_link, *check_device;
	place_check *check_stack, *check_socket;
	enum figure needs;
	bool is_event;
	const char *advice;
};

#define RULE_COUNT 15
/* Causes come before their effects, and findings are ranked in this order. */
extern const struct rule rules[RULE_COUNT];
/* The last rule finds dropped packets, which the others may explain. */
#define DROPS_RULE (&rules[RULE_COUNT - 1])

#endif
