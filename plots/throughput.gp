set title heading
set xlabel x_label
set ylabel y_label
set logscale x 2
unset mxtics
set format y "%g"
set grid xtics ytics back linestyle 20
set key below vertical maxcols 1 Left reverse height 0.8
drawing = 'plot \
    for [i = 1:curves] data index i - 1 using 1:5 with linespoints linetype i dashtype 2 \
        pointtype 1 pointsize 0.8 notitle, \
    for [i = 1:curves] data index i - 1 using 1:2:3:4 with yerrorbars linetype i pointsize 0 notitle, \
    for [i = 1:curves] data index i - 1 using 1:2 with linespoints linetype i linewidth 2 \
        pointsize 0.9 title titles[i], \
    NaN with linespoints linecolor rgb "#555555" dashtype 2 pointtype 1 \
        title "the peak of each, in its colour"'
