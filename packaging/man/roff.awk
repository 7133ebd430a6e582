# SPDX-License-Identifier: GPL-2.0-only

# Plain text as a line of roff, in which options and quotes can be copied into a shell.
function escape(text) {
	gsub(/\\/, "\\\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	gsub(/~/, "\\(ti", text)
	return text ~ /^\./ ? "\\&" text : text
}

function trim(text) {
	sub(/^[ \t]+/, "", text)
	return text
}
