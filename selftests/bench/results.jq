# SPDX-License-Identifier: GPL-2.0
# From the guests' lines of "record KEY=VALUE..." to one document.

def goals: {
	"4k-1": {read: 1.15, write: 1.10}, "4k-32": {read: 1.20, write: 1.05},
	"64k-16": {read: 1.6, write: 1.6}, "512k-8": {read: 2.5, write: 2.5}
};
def hundredths: . * 100 | round / 100;
def by_load(f): group_by([(.load | split("k-") | map(tonumber)), .direction]) |
	map((.[0] | {load, direction}) + f);
def by_driver(f): map({key: (.driver | sub("-"; "_")), value: f}) | from_entries;

def per_io: .ios as $ios |
	{instructions, allocations: ([.allocations / .sampled, 0] | max | hundredths)} +
	({send_posts, recv_posts, send_completions, interrupts, switches} | map_values(. / $ios | hundredths));
def costs: by_load(by_driver(per_io)) | map(. + {
	ratio: (.in_tree.instructions / .ours.instructions | hundredths),
	over_floor: (.ours.instructions / .floor.instructions | hundredths)
});
def spread: group_by(.round) | map(by_driver(.iops) | .ours / .in_tree | hundredths) | sort |
	{median: .[length / 2 | floor], least: first, most: last};

[inputs | split(" ")[1:] | map(split("=") | {key: .[0], value: (.[1] | tonumber? // .)}) | from_entries] as $all |
def kind($kind): $all | map(select(.kind == $kind) | del(.kind));
{
	version: 1,
	cost: (kind("cost") | map(select(.init_on_alloc == 1)) | costs | map(.goal = goals[.load][.direction])),
	cost_unzeroed: (kind("cost") | map(select(.init_on_alloc == 0)) | costs),
	wall: (kind("wall") | by_load(spread)),
	sessions: kind("sessions"),
	login: kind("login"),
	neighbour: kind("neighbour"),
	memory: kind("memory")
}
