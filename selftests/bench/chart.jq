# SPDX-License-Identifier: GPL-2.0
# results.json as an SVG chart. Each load is scaled to the in-tree driver's bar.

def series: [
	{key: "in_tree", name: "in-tree ib_srpt", colour: "#b0592c"},
	{key: "ours", name: "srpt-ng", colour: "#1f6fb2"},
	{key: "floor", name: "tcm_loop (no network)", colour: "#a6a6a6"}
];
def text($x; $y; $more): "<text x='\($x)' y='\($y)'\($more)>\(.)</text>";
def bar($x; $y; $width; $colour): "<rect x='\($x)' y='\($y)' width='\($width)' height='11' fill='\($colour)'/>";

"<svg xmlns='http://www.w3.org/2000/svg' width='680' height='\(64 + 46 * (.cost | length))' font-family='sans-serif' font-size='11'>",
"<rect width='100%' height='100%' fill='white'/>",
("Thousand instructions per I/O, whole path, under emulation (fewer is better)" | text(10; 20; " font-size='14'")),
(series | to_entries[] | (170 + 130 * .key) as $x | .value |
	bar($x; 34; 11; .colour), (.name | text($x + 16; 44; ""))),
(.cost | to_entries[] | (60 + 46 * .key) as $top | .value as $row |
	("\($row.load | sub("k-"; " KiB \($row.direction), depth "))" | text(160; $top + 22; " text-anchor='end'")),
	(series | to_entries[] | ($top + 12 * .key) as $y | $row[.value.key].instructions as $count |
		(450 * $count / $row.in_tree.instructions | round) as $width |
		bar(170; $y; $width; .value.colour), ($count / 100 | round / 10 | text(175 + $width; $y + 10; "")))),
"</svg>"
