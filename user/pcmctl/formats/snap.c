// SPDX-License-Identifier: GPL-2.0-only
/*
 * The snap format: a name, a value and a time on each line. A metric that Snap's PCM collector also
 * had gets the collector's name and unit. Any other is named after its row and itself.
 */
#include <ctype.h>

#include "formats.h"
#include "util/numbers.h"
#include "util/utf8.h"
#include "writer.h"

#define PREFIX "/intel/pcm/"
#define DECIMALS 9

/* The scopes that the collector had, in the order of the names in scope_bit_of(). */
enum scope_bit {
	SYSTEM = 1 << 0,
	SOCKET = 1 << 1,
	CORE = 1 << 2,
	LINK = 1 << 3,
	CPUS = SYSTEM | SOCKET | CORE,
};

/* clang-format off */
#define CORE_STATE(n)                                                   \
	{ .metric = "core_c" #n, .scopes = SYSTEM, .scale = 100,        \
	  .path = "System_Core_C-States/C" #n "res%" },                 \
	{ .metric = "core_c" #n, .scopes = SOCKET, .scale = 100,        \
	  .path = "SKT#_Core_C-State/C" #n "res%" },                    \
	{ .metric = "core_c" #n, .scopes = CORE, .scale = 100,          \
	  .path = "@/C" #n "res%" }
#define PACKAGE_STATE(n)                                                \
	{ .metric = "package_c" #n, .scopes = SYSTEM, .scale = 100,     \
	  .path = "System_Pack_C-States/C" #n "res%" },                 \
	{ .metric = "package_c" #n, .scopes = SOCKET, .scale = 100,     \
	  .path = "SKT#_Package_C-State/C" #n "res%" }
/* Energy gets three names. The collector's manual has the first, and its output had the others. */
#define ENERGY(energy, name)                                            \
	{ .metric = (energy), .scopes = SYSTEM | SOCKET, .scale = 1,    \
	  .path = "@/" name },                                          \
	{ .metric = (energy), .scopes = SYSTEM, .scale = 1,             \
	  .path = "System_Pack_C-States/" name },                       \
	{ .metric = (energy), .scopes = SOCKET, .scale = 1,             \
	  .path = name "/SKT#" }

/**
 * struct alias - the collector's name for one of our metrics
 * @metric: Our name.
 * @scopes: The rows that it applies to, as a mask of enum scope_bit.
 * @scale: The factor from our unit to the collector's.
 * @path: The collector's name after PREFIX. '@' stands for what identify() renders, '#' for the
 *	socket's number and '$' for the link's number.
 */
static const struct alias {
	const char *metric;
	unsigned int scopes;
	double scale;
	const char *path;
} aliases[] = {
	{ .metric = "exec", .scopes = CPUS, .scale = 1, .path = "@/EXEC" },
	{ .metric = "ipc", .scopes = CPUS, .scale = 1, .path = "@/IPC" },
	{ .metric = "freq", .scopes = CPUS, .scale = 1, .path = "@/FREQ" },
	{ .metric = "afreq", .scopes = CPUS, .scale = 1, .path = "@/AFREQ" },
	{ .metric = "l3_misses", .scopes = CPUS, .scale = 1e-6, .path = "@/L3MISS" },
	{ .metric = "l2_misses", .scopes = CPUS, .scale = 1e-6, .path = "@/L2MISS" },
	{ .metric = "l3_hit_ratio", .scopes = CPUS, .scale = 1, .path = "@/L3HIT" },
	{ .metric = "l2_hit_ratio", .scopes = CPUS, .scale = 1, .path = "@/L2HIT" },
	{ .metric = "l3_mpi", .scopes = CPUS, .scale = 1, .path = "@/L3MPI" },
	{ .metric = "l2_mpi", .scopes = CPUS, .scale = 1, .path = "@/L2MPI" },
	{ .metric = "l3clk", .scopes = CPUS, .scale = 1, .path = "@/L3CLK" },
	{ .metric = "l2clk", .scopes = CPUS, .scale = 1, .path = "@/L2CLK" },
	{ .metric = "instructions", .scopes = CPUS, .scale = 1e-6, .path = "@/INST" },
	{ .metric = "active_cycles", .scopes = CPUS, .scale = 1e-6, .path = "@/ACYC" },
	{ .metric = "time_ticks", .scopes = CPUS, .scale = 1e-6, .path = "@/TIME_ticks" },
	{ .metric = "phys_ipc", .scopes = CPUS, .scale = 1, .path = "@/PhysIPC" },
	{ .metric = "phys_ipc_percent", .scopes = CPUS, .scale = 1, .path = "@/PhysIPC%" },
	{ .metric = "inst_nom", .scopes = CPUS, .scale = 1, .path = "@/INSTnom" },
	{ .metric = "inst_nom_percent", .scopes = CPUS, .scale = 1, .path = "@/INSTnom%" },
	{ .metric = "thermal_headroom", .scopes = SOCKET, .scale = 1, .path = "@/TEMP" },
	{ .metric = HEADROOM_METRIC, .scopes = SOCKET | CORE, .scale = 1, .path = "@/TEMP" },
	{ .metric = "memory_read", .scopes = SYSTEM | SOCKET, .scale = 1e-9, .path = "@/READ" },
	{ .metric = "memory_write", .scopes = SYSTEM | SOCKET, .scale = 1e-9, .path = "@/WRITE" },
	{ .metric = "upi_data_in", .scopes = SYSTEM, .scale = 1e-6, .path = "@/TotalQPIin" },
	{ .metric = "upi_traffic_out", .scopes = SYSTEM, .scale = 1e-6, .path = "@/TotalQPIout" },
	{ .metric = "upi_to_memory", .scopes = SYSTEM, .scale = 1, .path = "@/QPItoMC" },
	{ .metric = "upi_data_in", .scopes = LINK, .scale = 1e-6, .path = "SKT#dataIn/QPI$" },
	{ .metric = "upi_in_utilisation", .scopes = LINK, .scale = 100,
	  .path = "SKT#dataIn_percent/QPI$" },
	{ .metric = "upi_traffic_out", .scopes = LINK, .scale = 1e-6,
	  .path = "SKT#trafficOut/QPI$" },
	{ .metric = "upi_out_utilisation", .scopes = LINK, .scale = 100,
	  .path = "SKT#trafficOut_percent/QPI$" },
	ENERGY("package_energy", "Proc_Energy_Joules"),
	ENERGY("dram_energy", "DRAM_Energy_Joules"),
	CORE_STATE(0), CORE_STATE(1), CORE_STATE(3), CORE_STATE(6), CORE_STATE(7),
	PACKAGE_STATE(0), PACKAGE_STATE(2), PACKAGE_STATE(3), PACKAGE_STATE(6), PACKAGE_STATE(7),
	PACKAGE_STATE(8), PACKAGE_STATE(10),
};
/* clang-format on */

/**
 * struct listing - the state while one sample is rendered
 * @writer: Receives the lines.
 * @frame: The sample.
 * @name: The name on the current line.
 * @time: The end of every line: a tab, the time and a newline.
 */
struct listing {
	struct writer *writer;
	const struct frame *frame;
	struct text name, time;
};

static unsigned int scope_bit_of(const struct row *row)
{
	static const char *const scopes[] = { "system", "socket", CORE_SCOPE, "link" };

	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++)
		if (strcmp(row->scope, scopes[i]) == 0)
			return 1U << i;
	return 0;
}

static bool is_allowed_in_name(wchar_t character)
{
	if (is_control_character(character))
		return false;
	return character >= 0x80 || isalnum(character) || strchr("-.:%", character);
}

/*
 * Adds one element of a name. ASCII characters that Snap reserves become '_'. Other printable
 * characters stay, so that names in any script can be told apart.
 */
static void add_word(struct text *text, const char *word)
{
	while (*word) {
		wchar_t character;
		size_t length = utf8_decode(word, SIZE_MAX, &character);

		if (length && is_allowed_in_name(character))
			text_bytes(text, word, length);
		else
			text_char(text, '_');
		word += length ? length : 1;
	}
}

/* Renders the part of a name that stands for the row, such as "Socket0" or "Core3_Socket_0". */
static void identify(struct text *text, const struct row *row)
{
	const char *name = *row->port ? row->port : row->name;

	if (row_is(row, PCMON_SCOPE_DEVICE)) {
		text_add(text, "Device_");
		add_word(text, row->name);
	} else if (row->socket == NO_SOCKET) {
		text_add(text, scope_bit_of(row) == SYSTEM ? "System" : "Selection");
	} else if (scope_bit_of(row) == CORE) {
		text_add(text, "Core");
		text_unsigned(text, row_number(row));
		text_printf(text, "_Socket_%d", row->socket);
	} else {
		text_printf(text, "Socket%d%s", row->socket, *row->stack ? "_" : "");
		add_word(text, row->stack);
		if (scope_bit_of(row) != SOCKET && strcmp(name, row->stack) != 0) {
			text_char(text, '_');
			add_word(text, name);
		}
	}
}

/* Sets listing->name from @path, a pattern as in struct alias, for the row at @position. */
static void start_name(struct listing *listing, size_t position, const char *path)
{
	const struct writer *writer = listing->writer;
	const struct row *row = listing->frame->rows[position];
	const size_t *start = &writer->identity_starts[position];
	struct text *name = &listing->name;

	name->length = 0;
	text_add(name, PREFIX);
	for (; *path; path++) {
		if (*path == '@')
			text_bytes(name, writer->identities.data + start[0], start[1] - start[0]);
		else if (*path == '#')
			text_unsigned(name, row->socket);
		else if (*path == '$')
			text_unsigned(name, row_number(row));
		else
			text_char(name, *path);
	}
}

static void add_line(struct listing *listing, const char *suffix, double value,
		     unsigned int decimals)
{
	struct text *text = &listing->writer->text;

	text_bytes(text, listing->name.data, listing->name.length);
	text_add(text, listing->frame->totals ? "/total" : "");
	text_add(text, suffix);
	text_char(text, '\t');
	text_number(text, value, decimals);
	text_bytes(text, listing->time.data, listing->time.length);
}

/*
 * Adds the lines of one value. A disturbed value gets a name of its own, so that a program that
 * reads only the plain names never takes it for a valid one.
 */
static void add_value(struct listing *listing, const struct pcmon_value *value, double scale,
		      unsigned int decimals)
{
	if (value->status == PCMON_STATUS_UNAVAILABLE)
		return;
	add_line(listing, value->status == PCMON_STATUS_DISTURBED ? "/disturbed" : "",
		 value->value * scale, decimals);
	if (value->status == PCMON_STATUS_ESTIMATED)
		add_line(listing, "/estimated", value->coverage, DECIMALS);
	if (value->flags & PCMON_VALUE_UNVERIFIED)
		add_line(listing, "/unverified", 1, 0);
}

/*
 * The cpu and power views both report a socket's thermal headroom, but only one can be named TEMP.
 * Returns true for the cpu view's metric if the row also has the power view's.
 */
static bool is_superseded(const struct frame *frame, const struct row *row, const char *metric)
{
	int alternative =
		strcmp(metric, HEADROOM_METRIC) ? -1 : frame_find_field(frame, "thermal_headroom");

	return alternative >= 0 && row->cells[alternative].present;
}

static void add_cell(struct listing *listing, size_t position, size_t column)
{
	const struct row *row = listing->frame->rows[position];
	const struct field *field = &listing->frame->fields[column];
	unsigned int scope =
		is_superseded(listing->frame, row, field->name) ? 0 : scope_bit_of(row);
	bool named = false;

	for (const struct alias *alias = aliases; alias < aliases + ARRAY_SIZE(aliases); alias++) {
		if (!(alias->scopes & scope) || strcmp(alias->metric, field->name) != 0)
			continue;
		start_name(listing, position, alias->path);
		add_value(listing, &row->cells[column].value, alias->scale, DECIMALS);
		named = true;
	}
	if (named)
		return;
	start_name(listing, position, "@/");
	add_word(&listing->name, field->name);
	add_value(listing, &row->cells[column].value, 1, field->decimals);
}

static void render(struct writer *writer, const struct frame *frame)
{
	struct listing listing = { .writer = writer, .frame = frame };

	/* A recording has many samples in a millisecond, so six more digits go before the Z. */
	text_char(&listing.time, '\t');
	text_time(&listing.time, frame->unix_ns);
	listing.time.length--;
	text_printf(&listing.time, "%06uZ\n", (unsigned int)(frame->unix_ns % NS_PER_MS));
	for (size_t r = 0; r < frame->row_count; r++)
		for (size_t i = 0; frame->rows[r]->shown && i < frame->field_count; i++)
			if (frame->fields[i].shown && frame->rows[r]->cells[i].present)
				add_cell(&listing, r, i);
	text_free(&listing.name);
	text_free(&listing.time);
}

const struct format snap_format = { .name = "snap", .identify = identify, .render = render };
