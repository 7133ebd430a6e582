/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hides the differences between the supported kernels. Kbuild includes this first in each file, and
 * defines a PCMON_HAVE_ macro for each feature that it finds in the kernel's headers.
 */
#ifndef PCMON_COMPAT_H
#define PCMON_COMPAT_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hrtimer.h>
#include <linux/mm.h> /* older kernels declare kvmalloc() here */
#include <linux/overflow.h>
#include <linux/pm_runtime.h>
#include <linux/sched/isolation.h>
#include <asm/msr.h>

#ifdef PCMON_HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

#ifndef PCMON_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

/* On overflow, both return SIZE_MAX, which no allocator grants. */
#ifndef PCMON_HAVE_SIZE_ADD
static inline size_t size_add(size_t a, size_t b)
{
	size_t sum;

	return check_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}

static inline size_t size_mul(size_t a, size_t b)
{
	return array_size(a, b);
}
#endif

#ifndef PCMON_HAVE_HK_TYPE
#define HK_TYPE_DOMAIN HK_FLAG_DOMAIN
#define HK_TYPE_TICK HK_FLAG_TICK
#endif

/*
 * Does what set_active_memcg() does in process context. Older kernels do not export all the symbols
 * which that function needs.
 */
static inline struct mem_cgroup *pcmon_set_active_memcg(struct mem_cgroup *memcg)
{
#ifdef CONFIG_MEMCG
	swap(current->active_memcg, memcg);
#endif
	return memcg;
}

/* Before 6.9, a second argument asks to count a device as active even if nobody uses it. */
static inline int pcmon_pm_get_if_active(struct device *dev)
{
#ifdef PCMON_HAVE_PM_USAGE_ARGUMENT
	return pm_runtime_get_if_active(dev, true);
#else
	return pm_runtime_get_if_active(dev);
#endif
}

/*
 * Before 6.2 there are no split operations. The generated table uses only members that struct
 * genl_ops has too, and netlink/family.c registers it in that form on every kernel.
 */
#ifndef PCMON_HAVE_GENL_SPLIT_OPS
#define genl_split_ops genl_ops
#endif

#ifndef rdmsrq
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#endif

#endif
