# SPDX-License-Identifier: GPL-2.0-only
# Turns C headers into man page sections: each one's opening comment, then its functions.
# A function is described by the comment directly above it. roff.awk has escape() and trim().

FNR == 1 {
	count = split(FILENAME, parts, "/")
	print ".SH <" parts[count] ">"
	opening = 1
	next
}

# Collect a comment that starts in the first column.
/^\/\*/ { comment = ""; commenting = 1 }
commenting {
	commenting = $0 !~ /\*\/$/
	sub(/ *\*\/$/, "")
	sub(/^(\/\*| \*) ?/, "")
	if ($0 ~ /^\t/)
		comment = comment ".br\n"
	if ($0 != "")
		comment = comment escape(trim($0)) "\n"
	else if (comment != "" && commenting)
		comment = comment ".sp\n"
	if (opening && !commenting) {
		printf "%s", comment
		opening = 0
	}
	next
}

# Collect a prototype, which may span lines, and print it with its comment.
prototype != "" || /^[a-z].*[ *]pcmon_[a-z_0-9]+\(/ || /^pcmon_[a-z_0-9]+\(/ {
	prototype = prototype (prototype == "" ? "" : " ") trim($0)
	if (prototype !~ /[;)]$/)
		next
	printf ".PP\n\\fB%s\\fR\n", escape(prototype)
	if (comment != "")
		printf ".RS\n%s.RE\n", comment
	prototype = ""
}

# Any other line parts a comment from what follows.
{ comment = "" }
