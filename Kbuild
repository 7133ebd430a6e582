# SPDX-License-Identifier: GPL-2.0-only

obj-m := pcmon.o
# Every source of kmod/ and cpudb/ goes into the one module.
sources := $(wildcard $(addprefix $(src)/,cpudb/*.c kmod/*.c kmod/*/*.c kmod/*/*/*.c))
pcmon-y := $(patsubst $(src)/%.c,%.o,$(sort $(sources)))

# Defines PCMON_HAVE_$(3) if the kernel's header $(1) has the word $(2). Distributions backport
# features, so the version number would not tell.
pcmon-probe = $(shell grep -qsw $(2) $(srctree)/include/$(1) && echo -DPCMON_HAVE_$(3))

ccflags-y := -I$(src) -I$(src)/include -I$(src)/include/uapi -I$(src)/kmod
ccflags-y += -include $(src)/kmod/compat.h
ccflags-y += -DPCMON_VERSION='"$(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)"'
ccflags-y += $(call pcmon-probe,linux/hrtimer.h,hrtimer_setup,HRTIMER_SETUP)
ccflags-y += $(call pcmon-probe,linux/sched/isolation.h,HK_TYPE_DOMAIN,HK_TYPE)
ccflags-y += $(call pcmon-probe,../arch/x86/include/asm/cpuid/api.h,cpuid_count,CPUID_API)
ccflags-y += $(call pcmon-probe,linux/pm_runtime.h,ign_usage_count,PM_USAGE_ARGUMENT)
ccflags-y += $(call pcmon-probe,net/genetlink.h,genl_split_ops,GENL_SPLIT_OPS)
ccflags-y += $(call pcmon-probe,linux/overflow.h,size_add,SIZE_ADD)
