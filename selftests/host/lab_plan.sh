#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The lab leaves no test out in silence, and uses KVM only if a guest boots in it.

# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
lab=$work/selftests/lab

# A tree with the lab, and tests of our own.
mkdir -p "$work"/selftests/{guest,system} "$work/bin"
cp -r selftests/lab "$lab"
printf 'list-host-tests:\n' > "$work/Makefile"
: > "$work/selftests/guest/listed.sh"
: > "$work/selftests/guest/slow.sh"
: > "$work/selftests/guest/new.sh"
echo '# lab: only debug: it needs KASAN' > "$work/selftests/guest/special.sh"
printf '%s\n' 'guest/listed 7 5.10' 'guest/slow 99 no it is slow' > "$lab/schedule"

# plans PART LINE...: the plan is these lines, without the times and files of its runs.
plans()
{
	equal "$("$lab/plan" "$1" | sed -E 's/^(run [^ ]+ [^ ]+) .*/\1/')" "$(printf '%s\n' "${@:2}")"
}

# refuses FILE LINE MESSAGE: while the file ends with that line.
refuses()
{
	local output

	echo "$2" >> "$1"
	output=$("$lab/plan" test 2>&1) && output="it was accepted"
	sed -i '$d' "$1"
	contains "$output" "$3"
}

names_skips()
{
	local program=$work/program

	printf '%s\n' '#!/bin/sh' 'echo 1..2; echo ok 1 this; echo "ok 2 that # SKIP no cable"' > "$program"
	chmod +x "$program"
	equal "$("$lab/host-tests" "$work/results" "$program" | tail -n 2)" \
		$'# SKIPPED: host/program: that -- no cable\n# 1 passed, 0 failed, 1 skipped'
}

refreshes()
{
	mkdir -p "$work/build/results/5.10"
	echo 'time 5.10/listed 12' > "$work/build/results/5.10/listed"
	quietly "$lab/plan" --refresh && equal "$(xargs < "$lab/schedule")" \
		"guest/listed 12 5.10 guest/new 30 6.12 guest/slow 99 no it is slow guest/special 30 6.12"
}

# probe_says works|fails CACHE SCRIPT: with that script in place of QEMU.
probe_says()
{
	local answer=fails

	printf '#!/bin/sh\n%s\n' "$3" > "$work/bin/qemu-system-x86_64"
	chmod +x "$work/bin/qemu-system-x86_64"
	# shellcheck disable=SC2016
	PATH=$work/bin:$PATH SRPT_CACHE=$work/$2 bash -c \
		'. "$1/host.sh"; . "$1/qemu.sh"; kvm_boots vmlinux' - "$lab" 2> /dev/null && answer=works
	equal $answer "$1" KVM
}

# The program writes its process ID to a pipe, and holds that open for as long as it lives.
interrupt_ends_a_test()
{
	local runner pid pipe

	printf '%s\n' '#!/bin/sh' "exec > $work/pipe" 'echo $$' 'exec sleep 60' > "$work/sleeper" &&
		chmod +x "$work/sleeper" && mkfifo "$work/pipe" || return
	"$lab/host-tests" "$work/results" "$work/sleeper" &> /dev/null &
	runner=$!
	exec {pipe}< "$work/pipe"
	read -r -u "$pipe" pid && kill "$runner" || return
	read -r -t 20 -u "$pipe" _
	(($? == 1)) || { kill "$pid"; fail "the test has outlived its runner"; }
}

# With one slot. Lint and the first test each wait for the other at a pipe, and a test that
# finds the other one running fails.
lint_takes_no_slot()
{
	local name

	printf '%s\n' 'list-host-tests: ; @echo one two' 'tools guest-programs host-programs: ; @:' \
		'lint: ; nice > niceness && timeout 60 cat meeting' > "$work/Makefile" &&
		ln -sf /bin/true "$lab/setup" && mkfifo "$work/meeting" || return
	for name in one two; do
		cat > "$work/$name" <<- END && chmod +x "$work/$name" || return
			#!/bin/sh -e
			mkdir running
			[ -e met ] || timeout 60 tee met meeting < /dev/null
			sleep 1
			rmdir running
			echo 1..1; echo ok 1
		END
	done
	equal "$(SRPT_JOBS=1 "$lab/suite" lint host | tail -n 1)" "3 passed, 0 failed, 0 skipped" &&
		equal "$(< "$work/niceness")" 19 "lint's niceness"
}

hides_resume()
{
	# shellcheck disable=SC2016
	equal "$(make -s RESUME=1 --eval 'show: ; @echo $${RESUME-unset}' show)" unset
}

check "make test runs each test once, also a new one, and names the rest" plans test \
	"run 5.10 listed" "run 6.12 new" "skip 6.12 slow only in 'make test-all': it is slow" \
	"skip debug special only in 'make test-all': it needs KASAN"
check "a kernel's part runs all that it can" plans newest \
	"run newest listed" "run newest new" "run newest slow" "skip newest special it needs KASAN"
check "a test must say why it excludes a kernel" \
	refuses "$work/selftests/guest/new.sh" '# lab: not 6.1' "say why"
check "and name one that exists" \
	refuses "$work/selftests/guest/new.sh" '# lab: only 2.6: old' "no kernel '2.6'"
check "the schedule must say why it leaves a test out" refuses "$lab/schedule" 'guest/new 5 no' "say why"
check "a point that a test skips is named at the end" names_skips
check "the schedule takes the last run's times, and keeps the rest" refreshes

booted="echo 'Kernel panic - not syncing: VFS: Unable to mount root fs'"
check "KVM is used if a kernel boots" probe_says works good "$booted"
check "but not if the guest hangs" probe_says fails bad 'exec sleep 3600'
check "which is found out only once" probe_says fails bad "$booted"
check "interrupting a run ends the test that is running" interrupt_ends_a_test
check "lint runs beside the tests, and gives way to them" lint_takes_no_slot
check "RESUME does not reach the packages that a run installs" hides_resume
finish
