// SPDX-License-Identifier: GPL-2.0-only
/* Connects an emulated PCM program to the run loop, as the format in which frames are written. */
#include <errno.h>
#include <stdio.h>

#include "program.h"
#include "run.h"
#include "session/column_set.h"
#include "session/live_output.h"
#include "session/module.h"
#include "session/pcm_environment.h"
#include "util/message.h"

bool pcm_request_metric(struct pcm_run *run, const char *metric)
{
	for (size_t i = 0; i < run->offered->field_count; i++) {
		const struct field *field = &run->offered->fields[i];

		if (field->shown && strcmp(field->name, metric) == 0) {
			text_add_item(&run->metrics, ",", metric);
			return true;
		}
	}
	return false;
}

int pcm_prepare(struct pcm_run *run, struct pcmon_metric *const *catalogue)
{
	struct column_set offered = { 0 };
	int status;

	if (run->program->choose_views)
		run->loop.session.views = run->program->choose_views(catalogue);
	status = column_set_choose_views(&offered, run->loop.session.views);
	if (!status)
		status = column_set_choose_fields(&offered, NULL, catalogue);
	run->offered = &offered;
	if (!status)
		status = run->program->prepare(run, catalogue);
	run->offered = NULL;
	column_set_release(&offered);
	run->loop.session.metrics = text_string(&run->metrics);
	return status;
}

static void render(struct writer *writer, const struct frame *frame)
{
	struct pcm_run *run = (struct pcm_run *)writer;

	/*
	 * Print a command's totals only if nothing was printed before. After periodic reports, a
	 * script would mistake the totals for one more of them.
	 */
	if (!frame->totals || writer->frames == 0)
		run->program->render(run, frame, &writer->text);
}

static int write_list(const char *path, const char *list)
{
	FILE *file = path ? fopen(path, "we") : stdout;
	bool written = file && fputs(list, file) >= 0;

	if (!path)
		return 0;
	if (file && fclose(file))
		written = false;
	return written ? 0 : fail("cannot write %s: %s", path, strerror(errno));
}

static int list(struct pcm_run *run, struct pcmon *connection)
{
	struct pcmon_topology *topology;
	int error = get_best_topology(connection, &topology);

	if (error)
		return fail_library(error);
	device_names_load(topology, NULL);
	run->program->list(run, topology, &run->writer.text);
	device_names_free();
	pcmon_topology_free(topology);
	return write_list(run->csv_file, text_string(&run->writer.text));
}

static int prepare_or_list(struct pcm_run *run, struct pcmon *connection)
{
	struct pcmon_metric **catalogue;
	int status = pcmon_get_metrics(connection, &catalogue);

	if (status < 0)
		return fail_library(status);
	status = pcm_prepare(run, catalogue);
	pcmon_list_free(catalogue);
	return !status && (run->flags & PCM_LIST) ? list(run, connection) : status;
}

static bool module_can_measure(void)
{
	struct pcmon *connection = NULL;
	struct pcmon_info *info = NULL;
	bool can = !pcmon_connect(&connection) && !pcmon_get_info(connection, &info) &&
		   info->support == PCMON_SUPPORT_OK;

	pcmon_info_free(info);
	pcmon_disconnect(connection);
	return can;
}

/* Prepares the run, with the module's catalogue if the program uses the module and can reach it. */
static int connect_and_prepare(struct pcm_run *run)
{
	const struct pcm_program *program = run->program;
	struct pcmon *connection = NULL;
	struct pcmon_info *info = NULL;
	int status;

	if (!program->views && !program->choose_views)
		return program->prepare(run, NULL);
	if (program->choose_views && !module_can_measure()) {
		note("the uncore's columns are left out, since neither the pcmon module nor Linux's uncore driver can be used; 'pcmctl doctor' says why");
		return pcm_prepare(run, NULL);
	}
	status = connect_module(&connection, &info);
	if (!status)
		status = prepare_or_list(run, connection);
	pcmon_info_free(info);
	pcmon_disconnect(connection);
	return status;
}

int pcm_execute(struct pcm_run *run)
{
	static const struct format format = { .name = "pcm", .render = render };
	int status;

	notes_silenced = run->flags & PCM_SILENT;
	pcm_environment_note();
	status = connect_and_prepare(run);
	if (status || (run->flags & PCM_LIST))
		return status;
	run->writer.format = &format;
	return live_output_run(&run->writer, &run->loop, run->csv_file);
}

void pcm_release(struct pcm_run *run)
{
	writer_release(&run->writer);
	text_free(&run->metrics);
	if (run->program && run->program->release)
		run->program->release();
}
