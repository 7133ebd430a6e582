// SPDX-License-Identifier: GPL-2.0-only
/*
 * xeonsim plays a Xeon's uncore and PCIe topology inside QEMU; see docs/contributing/virtual-xeon.md.
 *
 * A write to /proc/xeonsim is one command. Reading the same open file then gives the reply, or
 * the reason if the write failed. There is no unloading: other modules call straight into this one.
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "commands.h"
#include "cpuid.h"
#include "machine.h"
#include "msr.h"
#include "violations.h"

#define MAX_COMMAND SZ_2M
/* Beyond the command's own length, with which the reply of `moved` grows. */
#define REPLY_ROOM SZ_128K

static DEFINE_MUTEX(command_lock); /* one command or reading of a reply at a time */

static int open_control(struct inode *inode, struct file *file)
{
	file->private_data = kzalloc(sizeof(struct sim_request), GFP_KERNEL);
	return file->private_data ? 0 : -ENOMEM;
}

static int release_control(struct inode *inode, struct file *file)
{
	struct sim_request *request = file->private_data;

	kvfree(request->reply);
	kfree(request);
	return 0;
}

static int run(struct sim_request *request, char *line, size_t reply_size)
{
	if (request->size < reply_size) {
		char *reply = kvmalloc(reply_size, GFP_KERNEL);

		if (!reply)
			return -ENOMEM;
		kvfree(request->reply);
		request->reply = reply;
		request->size = reply_size;
	}
	request->rest = line;
	request->length = 0;
	request->failed = false;
	sim_run_command(request);
	return request->failed ? -EINVAL : 0;
}

static ssize_t write_command(struct file *file, const char __user *text, size_t length,
			     loff_t *position)
{
	char *line;
	int error = -EFAULT;

	if (length > MAX_COMMAND)
		return -E2BIG;
	line = kvzalloc(length + 1, GFP_KERNEL);
	if (!line)
		return -ENOMEM;
	if (!copy_from_user(line, text, length)) {
		mutex_lock(&command_lock);
		error = run(file->private_data, line, REPLY_ROOM + length);
		mutex_unlock(&command_lock);
	}
	kvfree(line);
	return error ?: length;
}

static ssize_t read_reply(struct file *file, char __user *text, size_t length, loff_t *position)
{
	struct sim_request *request = file->private_data;
	ssize_t result;

	mutex_lock(&command_lock);
	result = simple_read_from_buffer(text, length, position, request->reply, request->length);
	mutex_unlock(&command_lock);
	return result;
}

static const struct proc_ops control_ops = {
	.proc_open = open_control,
	.proc_release = release_control,
	.proc_write = write_command,
	.proc_read = read_reply,
	.proc_lseek = default_llseek,
};

static int __init xeonsim_init(void)
{
	struct proc_dir_entry *control;
	int error = sim_machine_init();

	if (error)
		return error;
	error = sim_violations_init();
	if (error)
		return error;
	control = proc_create("xeonsim", 0600, NULL, &control_ops);
	error = control ? sim_msr_intercept() : -ENOMEM;
	if (error) {
		proc_remove(control);
		sim_violations_exit();
		return error;
	}
	sim_cpuid_intercept();
	return 0;
}
module_init(xeonsim_init);

MODULE_DESCRIPTION("A virtual Xeon uncore, for testing pcmon in QEMU");
MODULE_LICENSE("GPL");
