# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh

# Kills every other process started after process $1, and waits until they are gone.
kill_younger() {
	while :; do
		survivors=
		for process in /proc/[0-9]*; do
			id=${process#/proc/}
			# Kernel threads and zombies have no executable.
			if [ "$id" -gt "$1" ] && [ "$id" != $$ ] && [ -e "$process/exe" ]; then
				survivors="$survivors $id"
			fi
		done
		[ "$survivors" ] || return 0
		# shellcheck disable=SC2086
		kill -KILL $survivors 2>/dev/null
		usleep 1000
	done
}
