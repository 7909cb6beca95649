# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Fetching Debian's packages without installing them, also those of another release
# than the host's. It follows host.sh.

# host_archive Debian|Debian-Security: print where the host gets that archive from.
host_archive()
{
	# shellcheck disable=SC2016
	env -u APT_CONFIG apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1" |
		sed -n 1p | grep . ||
		die "apt knows no archive labelled $1: add it to apt's sources, and run 'apt-get update'"
}

# Debian's versions move often, but only when the package lists do.
newer_than_apt()
{
	[[ -e $1 && $1 -nt /var/lib/apt/lists ]]
}

# update_suites DIR SUITE...
update_suites()
{
	local dir=$1 keys=/usr/share/keyrings/debian-archive-keyring.gpg suite archive

	lock "$dir.lock"
	! newer_than_apt "$dir/updated" || return 0
	mkdir -p "$dir"/{lists/partial,cache/archives/partial,none}
	: > "$dir/status"
	for suite in "${@:2}"; do
		if [[ $suite == *-security ]]; then
			archive=$(host_archive Debian-Security) || exit
		else
			archive=$(host_archive Debian) || exit
		fi
		echo "deb [signed-by=$keys] $archive $suite main"
	done > "$dir/sources"
	cat > "$dir/apt.conf" <<- END
		Dir::Etc::SourceList "$dir/sources";
		Dir::Etc::SourceParts "$dir/none";
		Dir::Etc::PreferencesParts "$dir/none";
		Dir::State::Lists "$dir/lists";
		Dir::State::Status "$dir/status";
		Dir::Cache "$dir/cache";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		APT::Architecture "${ARCHITECTURE-amd64}";
		#clear APT::Architectures;
	END
	apt-get --error-on=any update >&2 && touch "$dir/updated"
}

# use_suites SUITE...: from here on, apt sees only these, through lists of our own.
# They are for amd64, or for the machine that ARCHITECTURE names.
use_suites()
{
	local dir=$CACHE/apt-$1${ARCHITECTURE:+-$ARCHITECTURE}

	export APT_CONFIG=$dir/apt.conf
	(update_suites "$dir" "$@") || die "could not fetch the package lists of $*"
}

host_is_bookworm()
{
	grep -q -x VERSION_CODENAME=bookworm /etc/os-release
}

# Every host tests on Debian 12's kernels.
use_bookworm()
{
	host_is_bookworm || use_suites bookworm bookworm-security
}

# depends PACKAGE REGEX: the packages that PACKAGE depends on and REGEX matches.
depends()
{
	apt-cache depends "$1" | awk '$1 ~ /Depends:$/ { print $2 }' | grep -E "$2" ||
		die "apt knows no $1: run 'apt-get update', with Debian's security suite enabled"
}

# remembered NAME COMMAND...: what COMMAND prints. Asking apt can take seconds, so the
# answer is kept until the package lists change.
remembered()
{
	local memo=$CACHE/$1 answer

	if ! newer_than_apt "$memo"; then
		answer=$("${@:2}") || exit
		mkdir -p "$CACHE"
		echo "$answer" > "$memo.$$"
		mv "$memo.$$" "$memo"
	fi
	cat "$memo"
}

# unpack DIR PACKAGE...: the packages' files, without installing them.
unpack()
{
	local dir=$1 deb

	shift
	say "downloading $*"
	mkdir -p "$dir"
	(cd "$dir" && apt-get -o APT::Sandbox::User="$(id -un)" download "$@" >&2) ||
		die "the download failed: run 'apt-get update' and try again"
	for deb in "$dir"/*.deb; do
		say "unpacking ${deb##*/}"
		dpkg-deb -x "$deb" "$dir"
		rm "$deb"
	done
}
