# SPDX-License-Identifier: GPL-2.0-only

obj-m := pcmon.o
sources := $(wildcard $(addprefix $(src)/,cpudb/*.c kmod/*.c kmod/*/*.c kmod/*/*/*.c))
pcmon-y := $(patsubst $(src)/%.c,%.o,$(sort $(sources)))

# Distributions backport, so ask the headers and not the version number.
pcmon-probe = $(shell grep -qsw $(2) $(srctree)/include/$(1) && echo -DPCMON_HAVE_$(3))

ccflags-y := -I$(src) -I$(src)/include/uapi -I$(src)/kmod -include $(src)/kmod/compat.h
ccflags-y += -DPCMON_VERSION='"$(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)"'
ccflags-y += $(call pcmon-probe,linux/hrtimer.h,hrtimer_setup,HRTIMER_SETUP)
ccflags-y += $(call pcmon-probe,linux/sched/isolation.h,HK_TYPE_DOMAIN,HK_TYPE)
ccflags-y += $(call pcmon-probe,../arch/x86/include/asm/cpuid/api.h,cpuid_count,CPUID_API)
ccflags-y += $(call pcmon-probe,linux/pm_runtime.h,ign_usage_count,PM_USAGE_ARGUMENT)
