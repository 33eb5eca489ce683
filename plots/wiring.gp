# A cable that closes a ring is drawn as a stub at each of its ends.
unset border
unset tics
set lmargin at screen 0.07
set rmargin at screen 0.93
set bmargin at screen above(0.05 * width)
set tmargin at screen 1 - up(top + 0.04 * width)
set offsets graph 0.03, graph 0.03, graph 0.03, graph 0.03
ink(failed) = failed > 0 ? colour(1) : 0x999999
stub(a, b, c, d) = 0.22 * (a - b) / sqrt((a - b)**2 + (c - d)**2)
drawing = 'plot \
    data index 0 using ($6 > 0 ? NaN : $1):2:($3 - $1):($4 - $2):(ink($5)) with vectors nohead linewidth 0.6 linecolor rgb variable notitle, \
    data index 0 using ($6 > 0 ? $1 : NaN):2:(stub($1, $3, $2, $4)):(stub($2, $4, $1, $3)):(ink($5)) with vectors nohead linewidth 0.6 linecolor rgb variable notitle, \
    data index 0 using ($6 > 0 ? $3 : NaN):4:(stub($3, $1, $2, $4)):(stub($4, $2, $1, $3)):(ink($5)) with vectors nohead linewidth 0.6 linecolor rgb variable notitle, \
    data index 1 using ($4 > 0 ? NaN : $1):2:($3 > 0 ? colour(1) : 0xBFE0F5) with points pointtype 7 pointsize 4.2 * mark_size linecolor rgb variable notitle, \
    data index 1 using ($4 > 0 ? $1 : NaN):2:($3 > 0 ? colour(1) : 0xA8E0CF) with points pointtype 5 pointsize 4.8 * mark_size linecolor rgb variable notitle, \
    data index 1 using 1:2:5 with labels notitle'
