# SPDX-License-Identifier: GPL-2.0
# From the guests' lines of "record KEY=VALUE..." to one document.

def goals: {
	"4k-1": {read: 1.30, write: 1.30}, "4k-32": {read: 1.20, write: 1.10},
	"64k-16": {read: 2.0, write: 2.0}, "512k-8": {read: 3.8, write: 3.5}
};
def hundredths: . * 100 | round / 100;
def by_load(f): group_by([(.load | split("k-") | map(tonumber)), .direction]) |
	map((.[0] | {load, direction}) + f);
def by_driver(f): map({key: (.driver | sub("-"; "_")), value: f}) | from_entries;

def mean: add / length;
def percent: . * 1000 | round / 10;
# Twice the standard error of the rounds' mean, in percent of it.
def uncertainty: mean as $mean | length as $count |
	map(. / $mean - 1 | . * .) | add / ($count * ($count - 1)) | 2 * sqrt | percent;

def per_io: .ios as $ios | [to_entries[] | select(.key | startswith("round")).value] as $rounds |
	{instructions: ($rounds | mean | round), error: ($rounds | uncertainty),
	 allocations: ([.allocations / .sampled, 0] | max | hundredths)} +
	({send_posts, recv_posts, send_completions, interrupts, switches} | map_values(. / $ios | hundredths));
def costs: by_load(by_driver(per_io)) | map(. + {
	ratio: (.in_tree.instructions / .ours.instructions | hundredths),
	over_floor: (.ours.instructions / .floor.instructions | hundredths)
});
def spread: group_by(.round) | map(by_driver(.iops) | .ours / .in_tree | hundredths) | sort |
	{median: .[length / 2 | floor], least: first, most: last};
# A local load can be the limit of several cases.
def against_local: map(. + {case: (.case | split(",")[])}) | group_by(.case) | map(.[0].case as $case |
	by_load(group_by(.side) | map({key: .[0].side, value: map(.iops)}) | from_entries |
		{case: $case, local: (.local | mean | round), ours: (.ours | mean | round),
		 error: (map(uncertainty) | max)})[] |
	.percent = (.ours / .local | percent));
def shares: group_by(.case) | map({case: .[0].case} + (map(.iops) | mean as $equal |
	{iops: add, least: (min / $equal | percent), most: (max / $equal | percent)}));

[inputs | split(" ")[1:] | map(split("=") | {key: .[0], value: (.[1] | tonumber? // .)}) | from_entries] as $all |
def kind($kind): $all | map(select(.kind == $kind) | del(.kind));
{
	version: 1,
	cost: (kind("cost") | map(select(.init_on_alloc == 1)) | costs | map(.goal = goals[.load][.direction])),
	cost_unzeroed: (kind("cost") | map(select(.init_on_alloc == 0)) | costs),
	slow: (kind("slow") | against_local),
	shares: (kind("share") | shares),
	wall: (kind("wall") | by_load(spread)),
	sessions: kind("sessions"),
	shared: kind("shared"),
	login: kind("login"),
	neighbour: kind("neighbour"),
	memory: kind("memory")
}
