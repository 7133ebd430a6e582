/* SPDX-License-Identifier: GPL-2.0-only */
/* Every difference between kernels. Kbuild includes this first in each file. */
#ifndef PCMON_COMPAT_H
#define PCMON_COMPAT_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hrtimer.h>
#include <linux/mm.h> /* where kvmalloc() once was */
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

#ifndef PCMON_HAVE_HK_TYPE
#define HK_TYPE_DOMAIN HK_FLAG_DOMAIN
#define HK_TYPE_TICK HK_FLAG_TICK
#endif

/* set_active_memcg() for process context. Older kernels do not export all that theirs needs. */
static inline struct mem_cgroup *pcmon_set_active_memcg(struct mem_cgroup *memcg)
{
#ifdef CONFIG_MEMCG
	swap(current->active_memcg, memcg);
#endif
	return memcg;
}

/* Before 6.9, a second argument says that a device that nobody uses counts as active too. */
static inline int pcmon_pm_get_if_active(struct device *dev)
{
#ifdef PCMON_HAVE_PM_USAGE_ARGUMENT
	return pm_runtime_get_if_active(dev, true);
#else
	return pm_runtime_get_if_active(dev);
#endif
}

#ifndef rdmsrq
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#endif

#endif
