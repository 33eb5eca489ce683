# A square map. With `max_amount` it shows traffic, and much is dark. Otherwise it shows percent of the
# median path, and slow paths are dark. Both hold in grey too. A white cell has no value.
set border 15
unset xtics
unset ytics
set lmargin at screen across(left)
set rmargin at screen across(left + side)
set bmargin at screen above(bottom)
set xrange [-0.5:cells - 0.5]
set yrange [cells - 0.5:-0.5]
if (max_amount > 0) {
    set cbrange [0:max_amount]
    set cbtics amount_step
    set format cb "%g"
    set palette defined (0 "#c6dff0", 1 "#56b4e9", 2 "#0072b2", 3 "#0a2140")
    set label "receiving rank" at graph 0.5, screen above(0.7 * line) center
    set label "sending rank" at screen across(left - margin + 0.7 * line), graph 0.5 center rotate by 90
    set label amount_label at screen across(left + side + 6.4 * font_size), graph 0.5 center rotate by 90
} else {
    set cbrange [0:120]
    set cbtics 25
    set palette defined (0 "#1a0a30", 50 "#a02c50", 70 "#f08a40", 88 "#e4ebf0", 100 "#cfe3ee", 120 "#b5d5e8")
}
set colorbox user origin screen across(left + side + font_size), above(bottom) size screen across(font_size), up(side)
drawing = 'plot data using 1:2:($1 - 0.5):($1 + 0.5):($2 - 0.5):($2 + 0.5):3 with boxxyerror \
    fillstyle solid 1 noborder fillcolor palette notitle'
