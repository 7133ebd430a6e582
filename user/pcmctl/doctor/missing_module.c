// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds out why the module does not answer: it is not installed, not loaded, not signed, or out of
 * reach from a container. These checks load nothing and need no privilege.
 */
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "missing_module.h"
#include "diagnosis.h"
#include "util/files.h"
#include "util/memory.h"

#define DKMS_FOLDER "/var/lib/dkms/pcmon"
#define SIGNING_HINT                                                                          \
	"install a module signed with a key that this host trusts, or enrol DKMS's key with " \
	"'mokutil --import /var/lib/dkms/mok.pub'  and reboot"

static bool exists(const char *path)
{
	return access(path, F_OK) == 0;
}

bool installed_module_field(const char *field, char *value, size_t size)
{
	char *command = format_string(
		"PATH=/usr/sbin:/usr/bin:/sbin:/bin modinfo -F %s pcmon 2>/dev/null", field);
	FILE *output = popen(command, "re"); /* NOLINT(cert-env33-c): it has no user input */

	if (!output || !fgets(value, (int)size, output))
		*value = '\0';
	value[strcspn(value, "\n")] = '\0';
	if (output)
		pclose(output);
	free(command);
	return *value;
}

static bool is_container(void)
{
	return getenv("container") || exists("/.dockerenv") || exists("/run/.containerenv") ||
	       exists("/run/systemd/container") || getenv("KUBERNETES_SERVICE_HOST");
}

/* Returns advice on getting a module for this kernel release. The caller frees it. */
static char *hint_for_missing_file(const char *release)
{
	char *headers = format_string("/lib/modules/%s/build/Makefile", release);
	char *pattern = format_string(DKMS_FOLDER "/*/failed-%s.log", release), *hint;
	const char *package = exists("/etc/redhat-release") ? "kernel-devel" : "linux-headers";
	glob_t logs;

	/* Our kernel hook saves these logs. DKMS's own log could be from any kernel's build. */
	if (!glob(pattern, 0, NULL, &logs))
		hint = format_string(
			"DKMS failed to build it: see %s, then update pcmon-dkms, or boot another kernel",
			logs.gl_pathv[logs.gl_pathc - 1]);
	else if (!exists(DKMS_FOLDER))
		hint = format_string("install pcmon-dkms and %s-%s, or a prebuilt module", package,
				     release);
	else if (!exists(headers))
		hint = format_string("install %s-%s, and DKMS will build it", package, release);
	else
		hint = format_string("run 'sudo dkms install pcmon/" PCMON_VERSION "'");
	globfree(&logs);
	free(pattern);
	free(headers);
	return hint;
}

static void explain_missing_file(struct diagnosis *diagnosis)
{
	struct utsname system = { 0 };
	char *hint;

	uname(&system);
	hint = hint_for_missing_file(system.release);
	diagnosis_add(diagnosis, VERDICT_PROBLEM, hint,
		      "there is no pcmon module for this kernel, %s", system.release);
	free(hint);
}

static bool requires_signatures(void)
{
	char line[128];

	if (read_sysfs_line("/sys/module/module/parameters", "sig_enforce", line, sizeof(line)) &&
	    *line == 'Y')
		return true;
	return read_sysfs_line("/sys/kernel/security", "lockdown", line, sizeof(line)) &&
	       !strstr(line, "[none]");
}

/* Returns whether the kernel has a key from @signer. Only root can see the kernel's keys. */
static bool kernel_has_key(const char *signer)
{
	FILE *keys = fopen("/proc/keys", "re");
	bool found = false;
	char line[1024];

	while (keys && !found && fgets(line, sizeof(line), keys))
		found = strstr(line, " asymmetri") && strstr(line, signer);
	if (keys)
		fclose(keys);
	return found;
}

/* Returns true if it has reported that the kernel would reject the module's signature. */
static bool check_signature(struct diagnosis *diagnosis)
{
	char signer[256];

	if (!requires_signatures())
		return false;
	if (!installed_module_field("signer", signer, sizeof(signer))) {
		diagnosis_add(diagnosis, VERDICT_PROBLEM, SIGNING_HINT,
			      "the module is unsigned, and this kernel rejects such modules");
		return true;
	}
	if (geteuid() != 0) {
		diagnosis_add(diagnosis, VERDICT_NOTE, "run 'sudo pcmctl doctor' to check its key",
			      "this kernel takes only modules that a trusted key has signed");
	} else if (!kernel_has_key(signer)) {
		diagnosis_add(diagnosis, VERDICT_PROBLEM, SIGNING_HINT,
			      "this kernel rejects the module's signature: it has no key of '%s'",
			      signer);
		return true;
	}
	return false;
}

void diagnose_missing_module(struct diagnosis *diagnosis)
{
	char path[4096], disabled[8];

	if (exists("/sys/module/pcmon/initstate"))
		diagnosis_add(
			diagnosis, VERDICT_PROBLEM,
			"upgrade the module, or give the container the host's network",
			"the module is loaded, but is so old that it answers only in the host's network namespace");
	else if (!installed_module_field("filename", path, sizeof(path)) && is_container())
		diagnosis_add(diagnosis, VERDICT_PROBLEM, "run 'sudo modprobe pcmon' on the host",
			      "this is a container, and its host has not loaded the module");
	else if (!*path)
		explain_missing_file(diagnosis);
	else if (read_sysfs_line("/proc/sys/kernel", "modules_disabled", disabled,
				 sizeof(disabled)) &&
		 *disabled == '1')
		diagnosis_add(diagnosis, VERDICT_PROBLEM,
			      "list pcmon in /etc/modules-load.d, and reboot",
			      "the sysctl kernel.modules_disabled forbids loading modules");
	else if (!check_signature(diagnosis))
		diagnosis_add(diagnosis, VERDICT_PROBLEM, "run 'sudo modprobe pcmon'",
			      "the module is installed as %s, but not loaded", path);
}
