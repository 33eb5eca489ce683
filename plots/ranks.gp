# A stacked column for each rank or group of ranks, in the colours of the same parts in bars.gp. A
# mark shows the busiest rank of a group.
set lmargin at screen across(left)
set bmargin at screen above(bottom)
set format y "%g"
set label x_label at graph 0.5, screen above(legend + 0.9 * line) center
set label y_label at screen across(0.7 * line), graph 0.5 center rotate by 90
part_colour(p) = int(word("0x333333 0xE69F00 0xD0D0D0 0x0072B2", p) + 0)
do for [p = 1:parts] {
    key_y = above(legend - (key_line[p] + 0.3) * line)
    if (p < 4) {
        set object rectangle center screen across(key_x[p] + 0.8 * font_size), key_y \
            size screen across(font_size), up(0.8 * font_size) noclip fillcolor rgb part_colour(p) fillstyle solid noborder
    } else {
        set label "" at screen across(key_x[p] + 0.8 * font_size), key_y point pointtype 7 linecolor rgb part_colour(p)
    }
    set label titles[p] at screen across(key_x[p] + 1.6 * font_size), key_y left
}
drawing = 'plot for [p = 1:3] data using 1:3:1:2:(column(2 + p)):(column(3 + p)) \
        with boxxyerror linecolor rgb part_colour(p) linewidth 0.4 fillstyle solid border notitle'
if (parts > 3) {
    drawing = drawing.', data using (($1 + $2) / 2):7 with points pointtype 7 pointsize 0.55 * mark_size \
        linecolor rgb part_colour(4) notitle'
}
