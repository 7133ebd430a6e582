// SPDX-License-Identifier: GPL-2.0-only
/*
 * The events that subscriptions want on each box. Subscriptions that ask for the same event share
 * one struct pcmon_hw_event, and so one counter. An event counts its users by their priority, and
 * a box needs a new schedule whenever the highest priority of one of its events changes.
 */

#include <linux/slab.h>

#include "hw/tracked_event.h"
#include "hw_event.h"

static void change_users(struct pcmon_box *box, struct pcmon_hw_event *hw_event,
			 enum pcmon_priority priority, int change)
{
	int before = pcmon_highest_priority(hw_event->users);

	hw_event->users[priority] += change;
	if (pcmon_highest_priority(hw_event->users) != before)
		WRITE_ONCE(box->needs_schedule, true);
}

/* A fixed counter's control has no field for an event. */
static u64 control_for(const struct cpudb_box_type *type, const struct cpudb_event *event,
		       unsigned int parts)
{
	if (cpudb_is_fixed_counter(type))
		return type->enable;
	return cpudb_event_config(type, event, parts) | type->enable;
}

static struct pcmon_hw_event *get_hw_event(struct pcmon_box *box, const struct cpudb_event *event,
					   unsigned int parts, enum pcmon_priority priority)
{
	u64 control = control_for(box->type, event, parts);
	u32 group_id = cpudb_event_group(event, parts);
	unsigned int count = 0, counters = cpudb_event_counters(box->type, event);
	u8 count_shift = cpudb_event_count_shift(box->type, event);
	struct pcmon_hw_event *hw_event;

	list_for_each_entry(hw_event, &box->hw_events, list) {
		if (hw_event->control == control && hw_event->counters == counters &&
		    hw_event->count_shift == count_shift && hw_event->filter == event->filter &&
		    hw_event->filter_mask == event->filter_mask && hw_event->group_id == group_id)
			goto found;
		count += pcmon_highest_priority(hw_event->users) >= 0;
	}
	if (count >= PCMON_MAX_EVENTS)
		return ERR_PTR(-ENOSPC);
	hw_event = kzalloc(sizeof(*hw_event), GFP_KERNEL);
	if (!hw_event)
		return ERR_PTR(-ENOMEM);
	hw_event->control = control;
	hw_event->word = control;
	if ((control >> box->type->parts_shift) & box->type->parts)
		hw_event->word |= box->type->owner_bit;
	hw_event->filter = event->filter;
	hw_event->filter_mask = event->filter_mask;
	hw_event->group_id = group_id;
	hw_event->counters = counters;
	hw_event->count_shift = count_shift;
	list_add_tail(&hw_event->list, &box->hw_events);
found:
	/*
	 * A raw event with the same control may have created this entry, without parts or
	 * direction.
	 */
	if (event->direction) {
		hw_event->parts = parts;
		hw_event->direction = event->direction;
	}
	if (!hw_event->tracker && !hw_event->scheduled) {
		struct pcmon_tracker *tracker = pcmon_tracker_create(box, event, parts);

		if (IS_ERR(tracker))
			return ERR_CAST(tracker);
		hw_event->tracker = tracker;
	}
	change_users(box, hw_event, priority, 1);
	return hw_event;
}

/* A user on demand is also a spare user of the event's detector, so the event must have one. */
struct pcmon_hw_event *pcmon_hw_event_get(struct pcmon_box *box, const struct cpudb_event *event,
					  unsigned int parts, enum pcmon_priority priority)
{
	struct pcmon_hw_event *hw_event, *detector;

	if (priority != PCMON_PRIORITY_ON_DEMAND)
		return get_hw_event(box, event, parts, priority);

	detector = get_hw_event(box, event->detector, parts, PCMON_PRIORITY_SPARE);
	if (IS_ERR(detector))
		return detector;
	hw_event = get_hw_event(box, event, parts, priority);
	if (IS_ERR(hw_event))
		change_users(box, detector, PCMON_PRIORITY_SPARE, -1);
	else
		hw_event->detector = detector;

	/* The new user's own pins may have to give way to traffic that has already been found. */
	if (READ_ONCE(detector->active))
		pcmon_box_request_schedule(box);
	return hw_event;
}

void pcmon_hw_event_put(struct pcmon_box *box, struct pcmon_hw_event *hw_event,
			enum pcmon_priority priority)
{
	if (priority == PCMON_PRIORITY_ON_DEMAND)
		change_users(box, hw_event->detector, PCMON_PRIORITY_SPARE, -1);
	change_users(box, hw_event, priority, -1);
}

void pcmon_hw_events_free_unused(void)
{
	struct pcmon_hw_event *hw_event, *next;
	struct pcmon_socket *socket;
	struct pcmon_box *box;

	pcmon_for_each_socket(socket) {
		pcmon_for_each_box(box, socket) {
			list_for_each_entry_safe(hw_event, next, &box->hw_events, list) {
				if (!hw_event->scheduled &&
				    pcmon_highest_priority(hw_event->users) < 0) {
					list_del(&hw_event->list);
					kfree(hw_event->tracker);
					kfree(hw_event);
				}
			}
		}
	}
}
