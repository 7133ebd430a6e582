// SPDX-License-Identifier: GPL-2.0-only
/* Linux knows neither containers nor guests, so this goes by how each runtime names its cgroups. */
#include <regex.h>

#include "process_owner.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/utf8.h"

#define MAX_FILE_BYTES 65536
#define ESCAPED_DASH "\\x2d" /* how systemd writes a dash within a name */

/* The first group of each pattern is the name. The first pattern that matches decides. */
static const struct convention {
	const char *pattern;
	bool is_vm;
} conventions[] = {
	{ .pattern = "/machine-qemu-[0-9]+-([^/\n]+)\\.scope", .is_vm = true }, /* libvirt */
	{ .pattern = "/qemu-[0-9]+-([^/\n]+)\\.libvirt-qemu", .is_vm = true }, /* without systemd */
	{ .pattern = "/qemu\\.slice/([0-9]+)\\.scope", .is_vm = true }, /* Proxmox */
	{ .pattern = "[-/:]([0-9a-f]{12})[0-9a-f]{52}" }, /* Docker, containerd, CRI-O and Podman */
	{ .pattern = "/lxc\\.payload\\.([^/\n]+)" },
};

static void copy_name(char *array, size_t size, const char *name, size_t length)
{
	char *printable = printable_bytes(name, length, false);

	utf8_copy(array, size, printable);
	free(printable);
}

static void read_file(struct text *text, const char *proc, uint32_t pid, const char *name)
{
	char *path = format_string("%s/%u/%s", proc, pid, name);

	text->length = 0;
	if (text_read_file(text, path, MAX_FILE_BYTES))
		text->length = 0;
	text_string(text);
	free(path);
}

static void find_in_cgroups(struct process_owner *owner, char *cgroups)
{
	static regex_t compiled[ARRAY_SIZE(conventions)];
	regmatch_t groups[2];

	for (char *dash = cgroups; (dash = strstr(dash, ESCAPED_DASH)); *dash = '-')
		memmove(dash + 1, dash + strlen(ESCAPED_DASH),
			strlen(dash) - strlen(ESCAPED_DASH) + 1);
	for (size_t i = 0; i < ARRAY_SIZE(conventions); i++) {
		if (!compiled[i].re_nsub &&
		    regcomp(&compiled[i], conventions[i].pattern, REG_EXTENDED))
			continue;
		if (regexec(&compiled[i], cgroups, ARRAY_SIZE(groups), groups, 0))
			continue;
		copy_name(conventions[i].is_vm ? owner->vm : owner->container, sizeof(owner->vm),
			  cgroups + groups[1].rm_so, groups[1].rm_eo - groups[1].rm_so);
		return;
	}
}

/* QEMU's option is "-name NAME" or "-name guest=NAME,MORE". */
static void find_in_arguments(struct process_owner *owner, const struct text *arguments)
{
	static const char option[] = "\0-name", key[] = "guest=";
	const char *name = memmem(arguments->data, arguments->length, option, sizeof(option));

	if (!name)
		return;
	name += sizeof(option);
	if (strncmp(name, key, strlen(key)) == 0)
		name += strlen(key);
	copy_name(owner->vm, sizeof(owner->vm), name, strcspn(name, ","));
}

void process_owner_read(struct process_owner *owner, const char *proc, uint32_t pid)
{
	struct text text = { 0 };

	read_file(&text, proc, pid, "comm");
	copy_name(owner->command, sizeof(owner->command), text.data, text.length - !!text.length);
	read_file(&text, proc, pid, "cgroup");
	find_in_cgroups(owner, text.data);
	if (strncmp(owner->command, "qemu", strlen("qemu")) == 0) {
		read_file(&text, proc, pid, "cmdline");
		find_in_arguments(owner, &text);
	}
	text_free(&text);
}
