# SPDX-License-Identifier: GPL-2.0-only

obj-m := pcmon.o
pcmon-y := $(addprefix kmod/, \
	access.o box.o budget.o catalogue.o checks.o delivery.o describe.o feed.o follow.o \
	free_running.o glance.o hotplug.o idle.o link_watch.o machine.o main.o meter.o netlink.o \
	on_demand.o origin.o parcel.o pcie_link.o perf_cpu.o permission.o plan.o pulse.o raw.o \
	reset.o sampler.o schedule.o series.o stack.o status.o subscribe.o subscription.o \
	survey.o tally.o topology.o tour.o)
pcmon-y += $(addprefix kmod/cpu/, \
	cha.o discovery.o functions.o iio.o iio_map.o imc.o models.o power.o ubox.o upi.o)
pcmon-y += $(addprefix kmod/cpu/,snb.o hsx.o skx.o icx.o snr.o spr.o gnr.o adl.o)

# Distributions backport, so ask the headers and not the version number.
pcmon-probe = $(shell grep -qsw $(2) $(srctree)/include/$(1) && echo -DPCMON_HAVE_$(3))

ccflags-y := -I$(src)/include/uapi -I$(src)/kmod -include $(src)/kmod/compat.h
ccflags-y += -DPCMON_VERSION='"$(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)"'
ccflags-y += $(call pcmon-probe,linux/hrtimer.h,hrtimer_setup,HRTIMER_SETUP)
ccflags-y += $(call pcmon-probe,linux/sched/isolation.h,HK_TYPE_DOMAIN,HK_TYPE)
ccflags-y += $(call pcmon-probe,../arch/x86/include/asm/cpuid/api.h,cpuid_count,CPUID_API)
ccflags-y += $(call pcmon-probe,linux/pm_runtime.h,ign_usage_count,PM_USAGE_ARGUMENT)
