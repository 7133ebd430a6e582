// SPDX-License-Identifier: GPL-2.0-only
/* The guest's command for the virtual Xeon. The module parses and answers; this carries the text. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CONTROL "/proc/xeonsim"
#define EXIT_USAGE 2

static const char usage[] =
	"Usage: xeonsim COMMAND\n"
	"\n"
	"  load FILE                  build the machine that FILE describes\n"
	"  devices                    list endpoints: ADDRESS ROOT_PORT SOCKET\n"
	"  flow ADDRESS METRIC BYTES_PER_S [PERIOD_US ON_US]\n"
	"                             set a device's traffic, steady or in bursts\n"
	"  moved ADDRESS METRIC [START_NS END_NS]...\n"
	"                             bytes moved in all, or in each window\n"
	"  ddio ADDRESS READ_HIT_PERCENT WRITE_HIT_PERCENT\n"
	"                             set how much of a device's traffic hits the cache\n"
	"  remote ADDRESS PERCENT     set how much of its DMA goes to another socket\n"
	"  descriptors ADDRESS SHARED_PER_S DEDICATED_PER_S [QUEUE]\n"
	"                             set the work sent to a DSA or an IAA, and its work queue\n"
	"  latency ADDRESS write|completion NS\n"
	"                             set its DMA's time in the IRP or the completion buffer\n"
	"  latency SOCKET cache-read|memory NS\n"
	"                             set a read's time at the cache or in a channel's queue\n"
	"  requests SOCKET OPCODE HITS_PER_S MISSES_PER_S\n"
	"                             set a rate of cache requests, beside the flows\n"
	"  memory SOCKET READ_BYTES_PER_S WRITE_BYTES_PER_S\n"
	"                             set the cores' own memory traffic\n"
	"  memory-speed SOCKET MEGATRANSFERS\n"
	"                             set the memory's speed, and with it the channels' clock\n"
	"  hbm SOCKET READ_BYTES_PER_S WRITE_BYTES_PER_S\n"
	"                             set the traffic of a Xeon Max's HBM\n"
	"  pmem SOCKET READ_BYTES_PER_S WRITE_BYTES_PER_S\n"
	"                             set the traffic of persistent memory\n"
	"  cxl SOCKET PORT MEMORY_READ MEMORY_WRITE CACHE_TO_HOST CACHE_TO_DEVICE\n"
	"                             set a CXL port's traffic, in bytes a second\n"
	"  power SOCKET package|dram|pp0|pp1|platform MILLIWATTS\n"
	"  idle SOCKET STATE PER_MILLE\n"
	"  thermal SOCKET HEADROOM    set a package's power, C-states and temperature\n"
	"  smi SOCKET PER_S           set the rate of its system management interrupts\n"
	"  core-idle CPU STATE PER_MILLE\n"
	"  core-thermal CPU HEADROOM  set a core's C-states and temperature\n"
	"  core CPU INSTRUCTIONS_PER_S CYCLES_PER_S BUSY_PER_MILLE\n"
	"  cache CPU L2_HITS_PER_S L3_HITS_PER_S L3_MISSES_PER_S\n"
	"  event CPU CONFIG PER_S [CONFIG1]\n"
	"  kernel-share CPU PER_MILLE set what a CPU's core PMU counts\n"
	"  channels SOCKET            list its shares: INDEX READ_BYTES_PER_S WRITE_BYTES_PER_S\n"
	"  link SOCKET LINK DATA_IN DATA_OUT NON_DATA_OUT\n"
	"                             set a QPI or UPI link's traffic, in bytes a second\n"
	"  link-state SOCKET LINK up|asleep|unconnected|disabled\n"
	"                             set such a link's state, and end its traffic\n"
	"  links                      list those links: SOCKET LINK GT_PER_S\n"
	"  add|remove ADDRESS         plug a device in, or pull it out\n"
	"  suspend|resume ADDRESS     runtime-suspend a device into D3hot, or wake it\n"
	"  config-reads ADDRESS       reads of a function's config space since the last call\n"
	"  retrain ADDRESS SPEED WIDTH\n"
	"                             train the link above it, as in gen3 x8\n"
	"  payload ADDRESS BYTES      set the Max Payload Size below its root port\n"
	"  read-request ADDRESS BYTES set its Max Read Request Size\n"
	"  acs ADDRESS on|off         have the switch's port above it redirect peer traffic\n"
	"  iommu ADDRESS none|identity|DMA-FQ|DMA\n"
	"                             set the type of its IOMMU group\n"
	"  line-rate ADDRESS MBIT_PER_S\n"
	"                             bring a NIC's interface up at that speed, or down for 0\n"
	"  cache-sets                 the L3's sets, where they tell the number of slices\n"
	"  accesses                   READS WRITES of PMON registers since the last call\n"
	"  visitors                   list the CPUs that made them: SOCKET CPU\n"
	"  spent                      nanoseconds that they took since the last call\n"
	"  cost NS                    make each of them take NS\n"
	"  stall NTH NS               make the NTH from now take NS longer\n"
	"  controls                   list controls in use: SOCKET BOX COUNTER VALUE\n"
	"  violations [--all]         list pcmon's, or everyone's, illegal accesses\n"
	"  preset DISTANCE            put every counter DISTANCE counts before its wrap\n"
	"  preset32 DISTANCE          the same, before a carry out of its low half\n"
	"  fault fault|zero|ones|none [SOCKET [BOX]]\n"
	"                             make registers fault, read 0 or read all ones\n"
	"  table SOCKET TABLE [ENTRY LAYOUT ADDRESS IDENTITY]...\n"
	"                             show a discovery table, or overwrite entries\n"
	"  clock SOCKET BOX HZ        set the rate of a box's clock event\n"
	"  uncore-clock SOCKET HZ     set the clock of the ring or mesh\n"
	"  box-event SOCKET BOX CONFIG PER_S [FILTER MASK]\n"
	"                             make a box count that rate for exactly that event\n"
	"  gate SOCKET BOX PER_MILLE  make a box count only that share of everything\n"
	"  freeze [SOCKET [BOX|global]]\n"
	"                             set freeze bits; by default all of them\n"
	"  frozen                     list what is frozen: SOCKET BOX|global\n"
	"  choose [NAME OPTION]       list the choices of behaviour, or make one\n"
	"  reset                      return to the state after load\n"
	"  rdmsr CPU ADDR             read an MSR\n"
	"  wrmsr CPU ADDR VALUE       write an MSR\n"
	"\n"
	"METRIC is inbound_write, inbound_read, outbound_write, outbound_read, config_read (in\n"
	"reads a second), rx_missed, rx_overrun or rx_dropped (in packets a second), or one of\n"
	"the peer and IOMMU kinds of tests/xeonsim/traffic.c.\n";

static int open_control(void)
{
	int control = open(CONTROL, O_RDWR | O_CLOEXEC);

	if (control < 0)
		err(EXIT_FAILURE, "cannot open " CONTROL " (is xeonsim.ko loaded?)");
	return control;
}

static off_t copy_reply(int control, FILE *out)
{
	char buffer[4096];
	off_t total = 0;
	ssize_t length;

	while ((length = pread(control, buffer, sizeof(buffer), total)) > 0) {
		if (fwrite(buffer, 1, length, out) != (size_t)length)
			err(EXIT_FAILURE, "cannot print the reply");
		total += length;
	}
	if (length < 0)
		err(EXIT_FAILURE, "cannot read " CONTROL);
	return total;
}

/* Exits with the module's reason, after @context, if it refuses. */
static void send_command(int control, const char *command, const char *context)
{
	if (write(control, command, strlen(command)) >= 0)
		return;
	if (errno != EINVAL)
		err(EXIT_FAILURE, "cannot write " CONTROL);
	fprintf(stderr, "xeonsim: %s: ", context);
	copy_reply(control, stderr);
	fputc('\n', stderr);
	exit(EXIT_USAGE);
}

static int load(const char *path)
{
	FILE *file = fopen(path, "re");
	int control = open_control();
	char *line = NULL;
	size_t size = 0;

	if (!file)
		err(EXIT_FAILURE, "cannot open %s", path);
	for (unsigned int number = 1; getline(&line, &size, file) >= 0; number++) {
		char *command, *context;

		line[strcspn(line, "\r\n")] = '\0';
		if (asprintf(&command, "machine %s", line) < 0 ||
		    asprintf(&context, "%s:%u: '%s'", path, number, line) < 0)
			errx(EXIT_FAILURE, "out of memory");
		send_command(control, command, context);
		free(command);
		free(context);
	}
	free(line);
	if (ferror(file) || fclose(file))
		err(EXIT_FAILURE, "cannot read %s", path);
	send_command(control, "start", path);
	return EXIT_SUCCESS;
}

static int forward(char **words)
{
	int control = open_control();
	char *command = NULL;
	size_t size = 0;
	FILE *text = open_memstream(&command, &size);
	bool replied;

	if (!text)
		errx(EXIT_FAILURE, "out of memory");
	for (char **word = words; *word; word++)
		fprintf(text, "%s ", *word);
	if (fclose(text))
		errx(EXIT_FAILURE, "out of memory");
	send_command(control, command, words[0]);
	free(command);
	replied = copy_reply(control, stdout) > 0;
	return replied && strcmp(words[0], "violations") == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static uint64_t parse_number(const char *what, const char *text, uint64_t max)
{
	char *end;
	uint64_t value;

	errno = 0;
	value = strtoull(text, &end, 0);
	if (!isdigit((unsigned char)*text) || *end || errno || value > max)
		errx(EXIT_USAGE, "%s must be a number up to %#" PRIx64 ", not '%s'", what, max,
		     text);
	return value;
}

/* Reads the MSR, or writes it if there is a @new_value. */
static int access_msr(const char *cpu, const char *address, const char *new_value)
{
	off_t offset = (off_t)parse_number("ADDR", address, UINT32_MAX);
	uint64_t value = new_value ? parse_number("VALUE", new_value, UINT64_MAX) : 0;
	char path[32];
	int msr;

	snprintf(path, sizeof(path), "/dev/cpu/%u/msr",
		 (unsigned int)parse_number("CPU", cpu, UINT16_MAX));
	msr = open(path, O_RDWR | O_CLOEXEC);
	if (msr < 0)
		err(EXIT_FAILURE, "cannot open %s (is the msr module loaded?)", path);
	if (new_value) {
		if (pwrite(msr, &value, sizeof(value), offset) < 0)
			err(EXIT_FAILURE, "cannot write MSR %s", address);
	} else {
		if (pread(msr, &value, sizeof(value), offset) < 0)
			err(EXIT_FAILURE, "cannot read MSR %s", address);
		printf("0x%" PRIx64 "\n", value);
	}
	return EXIT_SUCCESS;
}

static void expect_words(int argc, int count, const char *words)
{
	if (argc != count + 1)
		errx(EXIT_USAGE, "usage: xeonsim %s", words);
}

int main(int argc, char **argv)
{
	if (argc < 2 || strcmp(argv[1], "--help") == 0) {
		fputs(usage, argc < 2 ? stderr : stdout);
		return argc < 2 ? EXIT_USAGE : EXIT_SUCCESS;
	}
	if (strcmp(argv[1], "load") == 0) {
		expect_words(argc, 2, "load FILE");
		return load(argv[2]);
	}
	if (strcmp(argv[1], "rdmsr") == 0) {
		expect_words(argc, 3, "rdmsr CPU ADDR");
		return access_msr(argv[2], argv[3], NULL);
	}
	if (strcmp(argv[1], "wrmsr") == 0) {
		expect_words(argc, 4, "wrmsr CPU ADDR VALUE");
		return access_msr(argv[2], argv[3], argv[4]);
	}
	return forward(argv + 1);
}
