// SPDX-License-Identifier: GPL-2.0-only
/* The list of stacks, and the choice of a box for each. */

#include <linux/slab.h>

#include "stack.h"

LIST_HEAD(pcmon_stacks);

static bool has_room_without_box(const struct pcmon_socket *socket)
{
	const struct pcmon_stack *stack;
	unsigned int count = 0;

	pcmon_for_each_stack(stack)
		count += stack->socket == socket && !stack->table_box;
	return count < PCMON_MAX_STACKS;
}

/*
 * Adds a stack, whose remaining members the probe must set. Returns it or an ERR_PTR(). One without
 * a box gives NULL if another has its bus, as when the firmware's list of buses reads as zeros.
 */
struct pcmon_stack *pcmon_stack_add(struct pcmon_socket *socket, u32 table_box, u32 domain, u8 bus)
{
	struct pcmon_stack *stack;

	if (!table_box && (pcmon_stack_at(domain, bus) || !has_room_without_box(socket)))
		return NULL;
	stack = kzalloc(sizeof(*stack), GFP_KERNEL);
	if (!stack)
		return ERR_PTR(-ENOMEM);
	stack->socket = socket;
	stack->table_box = table_box;
	stack->domain = domain;
	stack->bus = bus;
	list_add_tail(&stack->list, &pcmon_stacks);
	return stack;
}

/* Returns the stack with this root bus, or NULL. */
struct pcmon_stack *pcmon_stack_at(u32 domain, u8 bus)
{
	struct pcmon_stack *stack;

	pcmon_for_each_stack(stack)
		if (stack->domain == domain && stack->bus == bus)
			return stack;
	return NULL;
}

/* Returns NULL if the box is unmapped, or is not an IIO box. */
struct pcmon_stack *pcmon_stack_of_box(const struct pcmon_box *box)
{
	struct pcmon_stack *stack;

	pcmon_for_each_stack(stack)
		if (stack->box == box)
			return stack;
	return NULL;
}

static void grant(struct pcmon_stack *stack, const struct pcmon_claim *claim, bool table_is_wrong)
{
	struct pcmon_box *box;

	stack->box = NULL;
	pcmon_for_each_box(box, stack->socket)
		if (pcmon_box_is_iio(box) && claim->granted == BIT(box->index))
			stack->box = box;
	stack->measured = claim->measured;
	stack->unverified = !stack->measured && (stack->guessed || table_is_wrong);
}

/*
 * Gives each of a socket's stacks the box that was measured for it, or else the table's. A table
 * that is wrong about one stack is no more than a guess about the others. Each box is then named
 * after its stack.
 */
void pcmon_stacks_assign_boxes(struct pcmon_socket *socket)
{
	struct pcmon_claim claims[2 * PCMON_MAX_STACKS];
	struct pcmon_stack *stack;
	unsigned int count = 0;
	struct pcmon_box *box;
	bool table_is_wrong;

	pcmon_for_each_stack(stack) {
		if (stack->socket != socket)
			continue;
		claims[count].table = stack->table_box;
		claims[count++].measured = pcmon_measured_boxes(stack->records);
	}
	table_is_wrong = pcmon_claims_settle(claims, count);
	count = 0;
	pcmon_for_each_stack(stack)
		if (stack->socket == socket)
			grant(stack, &claims[count++], table_is_wrong);

	pcmon_for_each_box(box, socket) {
		if (!pcmon_box_is_iio(box))
			continue;
		stack = pcmon_stack_of_box(box);
		if (stack && stack->name)
			strscpy(box->name, stack->name, sizeof(box->name));
		else
			snprintf(box->name, sizeof(box->name), "%s%u", box->type->name, box->index);
	}
}

void pcmon_stacks_remove(const struct pcmon_socket *socket)
{
	struct pcmon_stack *stack, *next;

	list_for_each_entry_safe(stack, next, &pcmon_stacks, list) {
		if (!socket || stack->socket == socket) {
			list_del(&stack->list);
			kfree(stack);
		}
	}
}
