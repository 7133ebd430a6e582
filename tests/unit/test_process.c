// SPDX-License-Identifier: GPL-2.0-only
/* Starting the command that pcmctl wraps. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "util/base.h"
#include "util/message.h"
#include "util/process.h"

Test(process, a_missing_command_is_an_error_and_no_note, .init = cr_redirect_stderr)
{
	notes_silenced = true;
	cr_assert_eq(child_start((char *[]){ "/nonexistent/command", NULL }), 127);
	cr_assert_stderr_eq_str("pcmctl: cannot run '/nonexistent/command': command not found\n");
}
