# Measured bars are solid, emulated ones pale, and simulated and modelled ones hollow: the last dashed.
set lmargin at screen across(left)
set bmargin at screen up(bottom)
set label x_label at screen 1 - across(2), up(bottom - 2.3 * line) right
set xrange [0:right_edge]
set yrange [lines:0]
set format x "%g"
unset ytics
set grid xtics back linestyle 20
if (threshold > 0) {
    set arrow from threshold, graph 0 to threshold, graph 1 nohead dashtype 2 linecolor rgb "#999999" back
}
set style textbox opaque noborder margins 0.3, 0
bar = 'using ($7 == b ? $3 : NaN):1:(0):3:($1 - 0.42):($1 + 0.42):(colour($6)) with boxxyerror linecolor rgb variable'
if (labels_above) {
    names = 'data using (0):8:2 with labels left offset 0.4, 0 boxed notitle'
} else {
    names = 'data using (0):8:2 with labels right offset -0.6, 0 notitle'
}
drawing = 'plot '.names.', data using 9:1:10 with labels left offset 0.7, 0 boxed notitle, \
    b = 0, data '.bar.' fillstyle solid 0.9 noborder notitle, \
    b = 1, data '.bar.' fillstyle solid 0.35 border notitle, \
    b = 2, data '.bar.' fillstyle empty notitle, \
    b = 3, data '.bar.' dashtype 4 fillstyle empty notitle, \
    data using ($5 > $4 ? $4 : NaN):1:($5 - $4):(0) with vectors \
        heads size screen across(0.25 * font_size), 90 fixed linecolor rgb "black" linewidth 0.7 notitle'
