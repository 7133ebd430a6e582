// SPDX-License-Identifier: GPL-2.0-only
/*
 * churn SEED ROUNDS MODULE_FILE: in each round one process loads and unloads the module, in either
 * order, while two readers subscribe and one of them is killed. The seed chooses each one's CPU,
 * and how many steps the readers take before the unload and before the kill, so the mix of orders
 * does not depend on the guest's speed. Fails if a reader is not told of an unload, or if a control
 * or a timer is left. Prints how often each thing happened.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"
#include "family.h"

#define MOST_STEPS 14
#define PATIENCE_NS 120000000000LL

#define AWAIT(condition)                                                                 \
	for (long long limit = monotonic_ns() + PATIENCE_NS; !(condition); usleep(1500)) \
		if (monotonic_ns() > limit)                                              \
	errx(EXIT_FAILURE, "waited in vain for %s", #condition)

enum {
	VICTIM,
	SURVIVOR,
	READERS
};

static struct {
	atomic_int family; /* the id of the load that is in the kernel, or 0; each has another */
	atomic_int loads;
	atomic_uint steps; /* that the readers have taken in this round */
	atomic_bool
		in_turn; /* in this round both subscribe, then comes the kill, then the unload */
	atomic_bool killed;
	atomic_bool cycled; /* this round's load and unload are over */
	atomic_int holds[READERS]; /* the family that the reader has a subscription of, or 0 */
	atomic_int subscribed, told, too_late;
} * shared;

static struct client client;
static struct request request;
static const char *module_file;

static void load(void)
{
	int fd = open(module_file, O_RDONLY);

	if (fd < 0 || syscall(SYS_finit_module, fd, "budget_percent=50", 0))
		err(EXIT_FAILURE, "load %s", module_file);
	close(fd);
	open_client(&client);
	shared->family = find_family(&client, &request);
	close(client.fd);
	shared->loads++;
}

/* A dump holds the module. */
static void unload(void)
{
	AWAIT(!syscall(SYS_delete_module, PCMON_FAMILY_NAME, O_NONBLOCK));
	shared->family = 0;
}

static void cycle_module(int steps)
{
	bool was_loaded = shared->family;

	if (!was_loaded)
		load();
	AWAIT(shared->steps >= (unsigned int)steps && (shared->killed || !shared->in_turn));
	unload();
	if (was_loaded)
		load();
	shared->cycled = true;
}

/* Returns false if an unload came first. */
static bool subscribe(int family)
{
	static const char *const metrics[] = { "inbound_write", "inbound_read", "outbound_write",
					       "outbound_read", "memory_read" };
	const struct message *reply;
	int error;

	begin(&request, family, PCMON_CMD_SUBSCRIBE, 0);
	request.header.nlmsg_flags &= ~NLM_F_ACK;
	put_u64(&request, PCMON_A_SUB_INTERVAL, 1000000 << below(3));
	put_u64(&request, PCMON_A_SUB_BATCH, below(2) * 5000000UL);
	for (unsigned int left = 1 + below(4); left; left--) {
		struct nlattr *nest = open_nest(&request, PCMON_A_SUB_REQUEST);

		put_string(&request, PCMON_A_REQUEST_METRIC, metrics[below(COUNT_OF(metrics))]);
		close_nest(&request, nest);
	}
	transmit(&client, &request, request.header.nlmsg_len);
	reply = receive(&client, 0);
	if (reply->header.nlmsg_type == family)
		return true;
	error = error_of(reply);
	if (error != -ENOENT && error != -ESHUTDOWN)
		errx(EXIT_FAILURE, "subscribe: %s", strerror(-error));
	return false;
}

/* Until it is told of an unload, or comes too late for this load. */
static void read_once(int reader, int family)
{
	shared->steps++;
	if (below(2)) {
		begin(&request, family, PCMON_CMD_GET_SAMPLERS, NLM_F_DUMP);
		call(&client, &request, NULL);
	}
	shared->steps++;
	if (!subscribe(family)) {
		shared->too_late++;
		return;
	}
	shared->holds[reader] = family;
	shared->subscribed++;
	do
		shared->steps++;
	while (receive(&client, 0)->generic.cmd != PCMON_CMD_END);
	shared->told++;
	shared->holds[reader] = 0;
}

static void read_for_ever(int reader)
{
	for (int previous = 0, family;; previous = family) {
		AWAIT((family = shared->family) && family != previous);
		open_client(&client);
		read_once(reader, family);
		close(client.fd);
	}
}

static pid_t spawn(void (*function)(int), int argument)
{
	unsigned int seed = random(), cpu = below(sysconf(_SC_NPROCESSORS_ONLN));
	pid_t child = fork();
	cpu_set_t cpus;

	if (child < 0)
		err(EXIT_FAILURE, "fork");
	if (child)
		return child;
	srandom(seed);
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(EXIT_FAILURE, "move to CPU %u", cpu);
	function(argument);
	exit(EXIT_SUCCESS);
}

static void reap(pid_t child, int expected)
{
	int status;

	if (waitpid(child, &status, 0) != child || status != expected)
		errx(EXIT_FAILURE, "a child failed");
}

/* Whether the file, or its reply to a command, has this text. */
static bool shows(const char *path, const char *command, const char *text)
{
	static char content[256 * 1024];
	int fd = open(path, command ? O_RDWR : O_RDONLY);
	size_t size = 0;
	ssize_t more;

	if (fd < 0 || (command && write(fd, command, strlen(command)) < 0))
		err(EXIT_FAILURE, "%s", path);
	while ((more = read(fd, content + size, sizeof(content) - 1 - size)) > 0)
		size += more;
	if (more < 0)
		err(EXIT_FAILURE, "%s", path);
	close(fd);
	content[size] = '\0';
	return strstr(content, text);
}

static bool has_control(void)
{
	return shows("/proc/xeonsim", "controls", "0x");
}

static bool has_timer(void)
{
	return shows("/proc/timer_list", NULL, "[pcmon]");
}

static struct {
	int killed_subscribed, killed_otherwise, controls_seen, timers_seen;
} totals;

static void play_round(void)
{
	unsigned int steps = below(MOST_STEPS);
	pid_t readers[READERS], cycler;

	shared->steps = 0;
	shared->in_turn = !below(3);
	shared->killed = false;
	shared->cycled = false;
	cycler = spawn(cycle_module, (int)below(MOST_STEPS));
	for (int reader = 0; reader < READERS; reader++)
		readers[reader] = spawn(read_for_ever, reader);

	if (shared->in_turn)
		AWAIT(shared->holds[VICTIM] && shared->holds[SURVIVOR]);
	AWAIT(shared->steps >= steps || shared->cycled);
	kill(readers[VICTIM], SIGKILL);
	shared->killed = true;
	reap(readers[VICTIM], SIGKILL);
	++*(shared->holds[VICTIM] ? &totals.killed_subscribed : &totals.killed_otherwise);
	reap(cycler, 0);

	/* It is told of the unload, and subscribes again if there is a module. */
	AWAIT(shared->holds[SURVIVOR] == shared->family);
	if (shared->family) {
		totals.controls_seen += has_control();
		totals.timers_seen += has_timer();
	}
	kill(readers[SURVIVOR], SIGKILL);
	reap(readers[SURVIVOR], SIGKILL);
	shared->holds[VICTIM] = 0;
	shared->holds[SURVIVOR] = 0;
	if (has_control() || has_timer())
		errx(EXIT_FAILURE, "a %s is left", has_control() ? "control" : "timer");
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(EXIT_FAILURE, "usage: churn SEED ROUNDS MODULE_FILE");
	srandom(strtoul(argv[1], NULL, 10));
	module_file = argv[3];
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	if (shared == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	for (unsigned long round = 1; round <= strtoul(argv[2], NULL, 10); round++) {
		play_round();
		if (round % 6 == 0)
			(shared->family ? unload : load)();
	}
	printf("loads %d\nsubscribed %d\ntold %d\ntoo_late %d\n", shared->loads, shared->subscribed,
	       shared->told, shared->too_late);
	printf("killed_subscribed %d\nkilled_otherwise %d\ncontrols_seen %d\ntimers_seen %d\n",
	       totals.killed_subscribed, totals.killed_otherwise, totals.controls_seen,
	       totals.timers_seen);
	return EXIT_SUCCESS;
}
