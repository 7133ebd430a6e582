# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh

KERNEL_THREAD=0x200000 # among the flags of /proc/PID/stat

# Whether process $1 may still have files open. Closing a perf event can take long, and a process
# does that after it has given up its executable and before its last thread is a zombie.
has_files() {
	read -r stat 2>/dev/null <"/proc/$1/stat" || return 1
	# shellcheck disable=SC2086
	set -- ${stat##*) }
	[ $(($7 & KERNEL_THREAD)) = 0 ] && [ "$1 ${18}" != "Z 1" ]
}

# Kills every other process started after process $1, and waits until they are gone.
kill_younger() {
	while :; do
		survivors=
		for process in /proc/[0-9]*; do
			id=${process#/proc/}
			if [ "$id" -gt "$1" ] && [ "$id" != $$ ] && has_files "$id"; then
				survivors="$survivors $id"
			fi
		done
		[ "$survivors" ] || return 0
		# shellcheck disable=SC2086
		kill -KILL $survivors 2>/dev/null
		usleep 1000
	done
}
