# Slow paths are dark, also when printed in grey. A white cell was not measured.
set border 15
unset xtics
unset ytics
set lmargin at screen across(left)
set rmargin at screen across(left + side)
set bmargin at screen above(left)
set xrange [-0.5:cells - 0.5]
set yrange [cells - 0.5:-0.5]
set cbrange [0:120]
set cbtics 25
set palette defined (0 "#1a0a30", 50 "#a02c50", 70 "#f08a40", 88 "#e4ebf0", 100 "#cfe3ee", 120 "#b5d5e8")
set colorbox user origin screen across(left + side + font_size), above(left) size screen across(font_size), up(side)
drawing = 'plot data using 1:2:($1 - 0.5):($1 + 0.5):($2 - 0.5):($2 + 0.5):3 with boxxyerror \
    fillstyle solid 1 noborder fillcolor palette notitle'
