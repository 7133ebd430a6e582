# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Returns the guest to its state after boot; the shell that reads this is a child of `serve`.
# Exits with 1 if pcmon made an illegal access, unloading included, and 2 if the guest is unusable.

# shellcheck source=tests/vm/guest/usr/lib/vm/functions.sh
. /usr/lib/vm/functions.sh

unusable=0 illegal=0
kill_younger $PPID
for module in pcmon intel_uncore rapl intel_rapl_msr intel_rapl_common intel_cstate coretemp msr \
	idxd idxd_bus; do
	[ ! -d /sys/module/$module ] || rmmod $module || unusable=2
done
xeonsim violations >&2 || illegal=1
echo reset >/proc/xeonsim || unusable=2
for file in /tmp/* /tmp/.[!.]*; do
	if [ -e "$file" ] || [ -L "$file" ]; then rm -rf /tmp/* /tmp/.[!.]*; fi
done
exit $((unusable ? unusable : illegal))
