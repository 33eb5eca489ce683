# Measured bars are solid, emulated and imported ones pale, simulated ones hollow, and modelled ones
# hollow and dashed. The parts of a stacked bar go from dark to light, so they stay apart in grey.
set lmargin at screen across(left)
set rmargin at screen across(left + frame)
set bmargin at screen above(bottom)
set label x_label at screen across(label_x), above(bottom - 2.3 * line) center
set xrange [0:axis_end]
set yrange [lines:0]
set format x "%g"
set xtics tick_step
unset ytics
set grid xtics back linestyle 20
if (threshold > 0) {
    set arrow from threshold, graph 0 to threshold, graph 1 nohead dashtype 2 linecolor rgb "#999999" back
}
set style textbox opaque noborder margins 0.3, 0
part_colour(p) = int(word(parts == 2 ? "0x0072B2 0xD0D0D0" : "0x333333 0x0072B2 0xE69F00 0xD0D0D0", p) + 0)
do for [p = 1:parts] {
    key_y = above(legend - (key_line[p] + 0.3) * line)
    set object rectangle center screen across(key_x[p] + 0.8 * font_size), key_y \
        size screen across(font_size), up(0.8 * font_size) noclip fillcolor rgb part_colour(p) fillstyle solid noborder
    set label titles[p] at screen across(key_x[p] + 1.6 * font_size), key_y left
}
if (labels_above) {
    names = 'data using (0):8:2 with labels left offset 0.4, 0 boxed notitle'
} else {
    names = 'data using (0):8:2 with labels right offset -0.6, 0 notitle'
}
bar = 'using (($7 == 4 ? 1 : $7) == b ? $3 : NaN):1:(0):3:($1 - 0.42):($1 + 0.42):(colour($6)) \
    with boxxyerror linecolor rgb variable'
if (parts > 0) {
    boxes = 'for [p = 1:parts] data using 3:1:(column(10 + p)):(column(11 + p)):($1 - 0.42):($1 + 0.42) \
        with boxxyerror linecolor rgb part_colour(p) fillstyle solid noborder notitle'
} else {
    boxes = 'b = 0, data '.bar.' fillstyle solid 0.9 noborder notitle, \
        b = 1, data '.bar.' fillstyle solid 0.35 border notitle, \
        b = 2, data '.bar.' fillstyle empty notitle, \
        b = 3, data '.bar.' dashtype 4 fillstyle empty notitle'
}
drawing = 'plot '.names.', data using 9:1:10 with labels left offset 0.7, 0 boxed notitle, '.boxes.', \
    data using ($5 > $4 ? $4 : NaN):1:($5 - $4):(0) with vectors \
        heads size screen across(0.25 * font_size), 90 fixed linecolor rgb "black" linewidth 0.7 notitle'
