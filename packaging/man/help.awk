# SPDX-License-Identifier: GPL-2.0-only
# Turns a --help text into the body of a man page. It needs the variables name and summary.

function enter(wanted) {
	if (mode == "verbatim" && wanted != mode)
		print ".fi\n.RE"
	if (wanted == "verbatim" && wanted != mode)
		print ".PP\n.RS 2\n.nf"
	if (wanted == "prose" && wanted != mode && mode != "heading")
		print ".PP"
	mode = wanted
}

function heading(text) {
	enter("heading")
	section = toupper(text)
	print ".SH " section
}

# The first `size` characters of the line are a term, and the rest describes it.
function item(size,    text) {
	enter("item")
	print ".TP\n\\fB" escape(substr(line, 1, size)) "\\fR"
	text = trim(substr(line, size + 1))
	table = text ~ /  /
	if (text != "")
		print escape(text)
}

BEGIN {
	print ".SH NAME\n" escape(name) " \\- " escape(summary)
	heading("synopsis")
}

{
	line = trim($0)
	indent = length($0) - length(line)
}

section == "SYNOPSIS" && line == "" { heading("description"); next }
section == "SYNOPSIS" {
	sub(/^Usage: /, "", line)
	sub(/, which has .*/, "", line)
	print (NR > 1 && line ~ /^pcmctl/ ? ".br\n" : "") escape(line)
	next
}

line == "" { if (mode != "heading") enter("gap"); next }
/^[A-Z][a-z]+( [a-z]+)?(, each .*)?:$/ { sub(/[,:].*/, "", line); heading(line); next }

indent == 0 {
	if (mode == "gap" && section != "DESCRIPTION" && section != "NOTES")
		heading("notes")
	enter("prose")
	print escape(line)
	next
}

# An item's further lines, which may be a small table.
mode == "item" && indent > 6 { print (line ~ /  / || table ? ".br\n" : "") escape(line); next }

section != "EXAMPLES" && match(line, /^(-[^ ,]+, )*-[^ ,]+( [A-Z[][^ ]*| [a-z]+[|][^ ]+)?/) { item(RLENGTH); next }
section != "EXAMPLES" && match(line, /  +[a-zA-Z][^=]*$/) && line !~ /=/ { item(RSTART - 1); next }
section ~ /^(COMMANDS|PROGRAMS|VIEWS)$/ { item(index(line, " ") - 1); next }

{
	enter("verbatim")
	print escape(substr($0, 3))
}

END { enter("gap") }
