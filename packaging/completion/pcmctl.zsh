#compdef pcmctl
# SPDX-License-Identifier: GPL-2.0-only

local -a found=(${(f)"$(@DATADIR@/pcmon/candidates "${(@)words[1,CURRENT-1]}" "$PREFIX")"})

case $found[1] in
:files) _files ;;
:folders) _files -/ ;;
:command)
	local index=${words[(i)--]}
	shift index words
	(( CURRENT -= index ))
	_normal
	;;
*)
	compadd -S '' -- ${(M)found:#*=}
	compadd -- ${found:#*=}
	;;
esac
