// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fuzzes 'pcmctl report', with the input as the recording. The reader ignores a file's minor
 * version, so those two bytes choose the output format and the options.
 *
 * It also fuzzes 'pcmctl diff', which diagnoses each recording. If the input has a second signature,
 * the two parts are compared. Otherwise it is compared with itself, and nothing may have changed.
 */
#include <jansson.h>
#include <sys/mman.h>
#include <unistd.h>

#include "commands/commands.h"
#include "fuzz.h"
#include "recording/checksum.h"
#include "recording/format.h"
#include "util/memory.h"

/* A file in memory that can be opened by a path. */
struct scratch {
	FILE *file;
	char path[32];
};

static void scratch_open(struct scratch *scratch)
{
	scratch->file = fdopen(memfd_create("scratch", MFD_CLOEXEC), "r+");
	require(scratch->file != NULL);
	snprintf(scratch->path, sizeof(scratch->path), "/proc/self/fd/%d", fileno(scratch->file));
}

/*
 * Corrects the checksums, because a mutated input would otherwise never get past them. A checksum
 * with all bits set is left as it is, so that damaged files are tested too.
 */
static void correct_checksums(char *file, size_t size)
{
	uint32_t crc = checksum(0, file, SIGNATURE_SIZE);
	char *chunk = file + SIGNATURE_SIZE;

	for (size_t left = size - SIGNATURE_SIZE; left >= HEAD_SIZE && chunk_size(chunk) <= left;) {
		size_t length = chunk_size(chunk);

		if (load32(chunk + length - CRC_SIZE) != UINT32_MAX)
			crc = checksum_chunks(crc, chunk, length);
		chunk += length;
		left -= length;
	}
}

static void check_json_lines(FILE *file)
{
	char *line = NULL;
	size_t room = 0;

	while (getline(&line, &room, file) > 0) {
		json_t *sample = json_loads(line, JSON_DECODE_INT_AS_REAL, NULL);

		require(sample != NULL);
		json_decref(sample);
	}
	free(line);
}

static void report(char *path, uint8_t form, uint8_t choices)
{
	static char *const forms[] = { "text", "csv",	   "json", "influx",
				       "snap", "perfetto", "html", "summary-json" };
	static char *const options[] = { "--all", "--from=1ms", "--to=4ms", "--threshold=50%",
					 "--threshold=inbound_write=1GB/s" };
	char *format = forms[form % ARRAY_SIZE(forms)];
	struct scratch output;
	char *argv[7 + ARRAY_SIZE(options)] = { "report", path, "-f", format, "-o", output.path };
	int argc = 6;

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (choices >> i & 1)
			argv[argc++] = options[i];
	scratch_open(&output);
	optind = 0;
	if (!report_command.run(argc, argv) && strstr(format, "json"))
		check_json_lines(output.file);
	fclose(output.file);
}

static void diff(char *before, char *after, uint8_t form, uint8_t choices)
{
	static char *const forms[] = { "json", "text", "html" };
	char *format = forms[form % ARRAY_SIZE(forms)];
	struct scratch output;
	char *argv[] = { "diff", before, after, "-f", format, "-o", output.path, "--all", NULL };

	scratch_open(&output);
	optind = 0;
	if (!diff_command.run(7 + (choices & 1), argv) && strcmp(format, "json") == 0) {
		json_t *result = json_loadf(output.file, JSON_DECODE_INT_AS_REAL, NULL);

		require(result != NULL);
		require(before != after || json_is_false(json_object_get(result, "changed")));
		json_decref(result);
	}
	fclose(output.file);
}

static void write_recording(struct scratch *scratch, char *file, size_t size)
{
	if (size >= SIGNATURE_SIZE)
		correct_checksums(file, size);
	scratch_open(scratch);
	require(write(fileno(scratch->file), file, size) == (ssize_t)size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *file = memcpy(allocate(size + SIGNATURE_SIZE, 1), data, size);
	char *rest = memmem(file + 1, size ? size - 1 : 0, FORMAT_MAGIC, MAGIC_SIZE);
	size_t first_size = rest ? (size_t)(rest - file) : size;
	uint8_t form = file[SIGNATURE_SIZE - 2], choices = file[SIGNATURE_SIZE - 1];
	struct scratch first, second;

	write_recording(&first, file, first_size);
	write_recording(&second, file + first_size, size - first_size);
	report(first.path, form, choices);
	diff(first.path, rest ? second.path : first.path, form, choices);
	fclose(first.file);
	fclose(second.file);
	free(file);
	return 0;
}
