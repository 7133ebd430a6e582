// SPDX-License-Identifier: GPL-2.0-only
/* Prints a finding of 'pcmctl doctor' as a label and wrapped text. */
#include <stdarg.h>
#include <stdio.h>

#include "diagnosis.h"
#include "util/text.h"
#include "util/utf8.h"

#define INDENT 9

static void print_wrapped(const char *label, const char *words)
{
	char *printable = printable_copy(words);
	struct text lines = { 0 };

	text_add(&lines, label);
	text_wrap(&lines, printable, strlen(label), INDENT, LINE_WIDTH);
	fputs(text_string(&lines), stdout);
	text_free(&lines);
	free(printable);
}

void diagnosis_add(struct diagnosis *diagnosis, enum verdict verdict, const char *hint,
		   const char *format, ...)
{
	static const char *const labels[] = {
		[VERDICT_OK] = "ok",
		[VERDICT_NOTE] = "note",
		[VERDICT_PROBLEM] = "PROBLEM",
	};
	char finding[1024];
	va_list arguments;

	if (diagnosis->is_optional && verdict == VERDICT_PROBLEM)
		verdict = VERDICT_NOTE;
	va_start(arguments, format);
	vsnprintf(finding, sizeof(finding), format, arguments);
	va_end(arguments);
	print_wrapped(labels[verdict], finding);
	if (hint)
		print_wrapped("", hint);
	diagnosis->problems += verdict == VERDICT_PROBLEM;
}
