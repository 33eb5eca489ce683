width = label_pixels + 560
set title "Percent of peak, and the limit that sets it"
set xlabel "percent of peak (whiskers: spread of the launches; (w): has a warning)"
set lmargin at screen 1.0 * label_pixels / width
set xrange [0:right_edge]
set yrange [rows - 0.4:-0.6]
set ytics scale 0
set grid xtics back linestyle 20
set arrow from 100, graph 0 to 100, graph 1 nohead dashtype 2 linecolor rgb "#888888" back
set style fill solid 0.85 noborder
set style textbox opaque noborder margins 0.5, 0.2
set errorbars 0.6
unset key
drawing = 'plot \
    data using 7:1:8:ytic(2) with labels left offset 0.8, 0 boxed, \
    data using 3:1:(0):3:($1 - 0.36):($1 + 0.36):6 with boxxyerror linecolor variable, \
    data using 3:1:4:5 with xerrorbars pointsize 0 linecolor rgb "black"'
