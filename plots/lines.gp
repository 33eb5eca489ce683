# A curve's stroke is 0 for data, 1 for a peak, -1 for a peak at one point, 2 for a guide, and 3 for
# marks without a line.
set lmargin at screen across(left)
set bmargin at screen above(bottom)
set format y "%g"
set grid xtics ytics back linestyle 20
set label x_label at graph 0.5, screen above(legend + 0.9 * line) center
set label y_label at screen across(0.7 * line), graph 0.5 center rotate by 90
is_peak(i) = abs(stroke[i]) == 1
ink(i) = stroke[i] == 2 || series[i] < 0 ? 0 : colour(series[i])
dashes(i) = is_peak(i) ? 5 : stroke[i] == 2 ? (series[i] == 0 ? 6 : series[i]) : series[i] % 4 + 1
thickness(i) = is_peak(i) ? 1.1 : stroke[i] == 2 ? 0.8 : 1.3
symbol(i) = stroke[i] == -1 ? 1 : stroke[i] == 0 || stroke[i] == 3 ? mark(series[i], basis[i]) : 0
has_dots(i) = basis[i] == 3 && (stroke[i] == 0 || stroke[i] == 3)
key_y(l) = above(legend - (l + 0.5) * line)
do for [i = 1:curves] {
    if (titles[i] ne "") {
        set label titles[i] at screen across(key_x[i] + 3.2 * font_size), key_y(key_line[i]) left
    }
    if (titles[i] ne "" && stroke[i] == 1) {
        set object rectangle center screen across(key_x[i] + 1.55 * font_size), key_y(key_line[i]) \
            size screen across(2.5 * font_size), up(0.6 * font_size) back noclip \
            fillcolor rgb ink(i) fillstyle transparent solid 0.13 noborder
    }
    if (titles[i] ne "" && stroke[i] != 3 && stroke[i] != -1) {
        set arrow from screen across(key_x[i] + 0.3 * font_size), key_y(key_line[i]) \
            rto screen across(2.5 * font_size), 0 nohead \
            linecolor rgb ink(i) linewidth thickness(i) dashtype dashes(i)
    }
    if (titles[i] ne "" && symbol(i) > 0) {
        set label "" at screen across(key_x[i] + 1.55 * font_size), key_y(key_line[i]) \
            point pointtype symbol(i) linecolor rgb ink(i)
    }
}
drawing = 'plot \
    for [i = 1:curves] data index i - 1 using 1:(stroke[i] == 1 ? $3 : NaN):4 with filledcurves \
        fillcolor rgb ink(i) fillstyle transparent solid 0.13 noborder notitle, \
    for [i = 1:curves] data index i - 1 using 1:(stroke[i] == 3 ? NaN : $2) with lines \
        linecolor rgb ink(i) linewidth thickness(i) dashtype dashes(i) notitle, \
    for [i = 1:curves] data index i - 1 using 1:($4 > $3 && stroke[i] != 1 ? $3 : NaN):(0):($4 - $3) with vectors \
        heads size screen across(0.25 * font_size), 90 fixed linecolor rgb ink(i) linewidth 0.7 notitle, \
    for [i = 1:curves] data index i - 1 using 1:(symbol(i) > 0 || has_dots(i) ? $2 : NaN):(symbol(i) > 0 ? $7 : 0.35) \
        with points pointtype (symbol(i) > 0 ? symbol(i) : 7) pointsize variable linecolor rgb ink(i) notitle, \
    for [i = 1:curves] data index i - 1 using 1:($6 > 0 ? $2 : NaN):("!") with labels offset 0.9, 0.45 notitle'
