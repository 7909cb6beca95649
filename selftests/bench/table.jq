# SPDX-License-Identifier: GPL-2.0
# results.json as text.

def table($title; $headings; row):
	select(length > 0) | ([$headings] + map(row | map(tostring))) as $rows |
	($rows | transpose | map(map(length) | max)) as $widths |
	$title, ($rows[] | [to_entries[] | " " * ($widths[.key] - (.value | length) + 2) + .value] | add), "";
def thousands: .instructions / 100 | round / 10;
def costs: [.load, .direction, (.ours, .in_tree, .floor | thousands), .over_floor, .ratio];
def cost_headings: ["load", "I/O", "ours", "in-tree", "floor", "ours/floor", "in-tree/ours"];
def verdict: if . then "met" else "MISSED" end;
def events: ["send_posts", "recv_posts", "send_completions", "interrupts", "allocations", "switches"];

(.cost | table("Thousand guest instructions per I/O, whole path"; cost_headings + ["error %", "goal", ""];
	costs + [([.ours, .in_tree | .error] | max), .goal, (.in_tree.instructions >= .goal * .ours.instructions | verdict)])),
(.cost_unzeroed | table("The same with init_on_alloc=0"; cost_headings; costs)),
(.cost | table("Per I/O, ours / in-tree; allocations and switches are the whole guest's"; ["load", "I/O"] + events;
	[.load, .direction, (events[] as $key | "\(.ours[$key]) / \(.in_tree[$key])")])),
(.slow | table("IOPS on a device that takes 10 ms; the goal is 90% of local";
	["case", "load", "I/O", "ours", "local", "%", "error %", ""];
	[.case, .load, .direction, .ours, .local, .percent, .error, (.percent >= 90 | verdict)])),
(.shares | table("Eight hosts on a saturated disk, in % of an equal share"; ["case", "IOPS", "least", "most", ""];
	[.case, .iops, .least, .most, (.least >= 80 and .most <= 120 | verdict)])),
(.wall | table("IOPS by the clock over soft-RoCE, ours / in-tree"; ["load", "I/O", "median", "least", "most"];
	[.load, .direction, .median, .least, .most])),
(.sessions | table("Instructions per 4 KiB read, one session busy"; ["sessions", "instructions"]; [.sessions, .instructions])),
(.shared | table("Instructions per I/O, without and with a gate"; ["load", "I/O", "plain", "shared", ""];
	[.load, .direction, .plain, .shared, (.shared <= 1.02 * .plain | verdict)])),
(.login | table("Instructions per login, both ends"; ["sessions", "instructions"]; [.sessions, .instructions])),
(.neighbour | table("A LUN's latency at depth 8, beside another"; ["neighbour", "instructions"]; [.neighbour, .latency_ns])),
(.memory | table("An idle channel over soft-RoCE"; ["driver", "use_srq", "KiB"]; [.driver, .use_srq, .channel_kib]))
