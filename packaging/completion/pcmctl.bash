# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash

_pcmctl() {
	local cur words cword found index
	_init_completion -n : || return

	found=$(@DATADIR@/pcmon/candidates "${words[@]:0:cword}" "$cur")
	case $found in
	:files) _filedir ;;
	:folders) _filedir -d ;;
	:command)
		for ((index = 1; index < COMP_CWORD; index++)); do
			[[ ${COMP_WORDS[index]} != -- ]] || break
		done
		_command_offset $((index + 1))
		;;
	*)
		COMPREPLY=()
		while read -r found; do
			[[ -z $found || $found != "$cur"* ]] || COMPREPLY+=("$found")
		done <<<"$found"
		[[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
		__ltrim_colon_completions "$cur"
		;;
	esac
} && complete -F _pcmctl pcmctl
