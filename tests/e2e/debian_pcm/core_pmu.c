// SPDX-License-Identifier: GPL-2.0-only
/*
 * Shows a core PMU to Debian's PCM, whose pcm and pcm-sensor-server refuse to start without one.
 * QEMU's CPUID lists none. The test replaces each CPUID instruction in its copy of the program with
 * UD2, and preloads this library to answer it. The counters read 0, which is enough to get a layout.
 */
#include <cpuid.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define UNUSED __attribute__((unused))
#define FEATURE_LEAF 1
#define HAS_PERF_CAPABILITIES (1U << 15)
#define PMU_LEAF 0xa
#define PMU_EAX (48 << 16 | 8 << 8 | 4) /* 8 counters of 48 bits, in version 4 */
#define PMU_EDX (48 << 5 | 4) /* 4 fixed counters of 48 bits */
#define MSR_PERF_CAPABILITIES 0x345
#define HAS_TOP_DOWN (1U << 15)
#define KERNEL_TOP_DOWN "/sys/devices/cpu/events/slots"

static void answer_cpuid(int signal UNUSED, siginfo_t *info UNUSED, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	unsigned int leaf = registers[REG_RAX], eax, ebx, ecx, edx;

	__cpuid_count(leaf, registers[REG_RCX], eax, ebx, ecx, edx);
	registers[REG_RAX] = leaf == PMU_LEAF ? PMU_EAX : eax;
	registers[REG_RBX] = ebx;
	registers[REG_RCX] = leaf == FEATURE_LEAF ? ecx | HAS_PERF_CAPABILITIES : ecx;
	registers[REG_RDX] = leaf == PMU_LEAF ? PMU_EDX : edx;
	registers[REG_RIP] += 2;
}

/* PCM reads an MSR at its address in a file. The CPU has top-down shares if the model's PMU has. */
ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset)
{
	uint64_t capabilities;

	if (offset != MSR_PERF_CAPABILITIES || nbytes != sizeof(capabilities))
		return syscall(SYS_pread64, fd, buf, nbytes, offset);
	capabilities = access(KERNEL_TOP_DOWN, F_OK) ? 0 : HAS_TOP_DOWN;
	memcpy(buf, &capabilities, nbytes);
	return (ssize_t)nbytes;
}

__attribute__((constructor)) static void install(void)
{
	struct sigaction action = { .sa_sigaction = answer_cpuid, .sa_flags = SA_SIGINFO };

	sigaction(SIGILL, &action, NULL);
}
