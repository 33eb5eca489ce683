set title heading
set xlabel "level (0 is the finest), and the messages of all ranks" offset 0, -1
set ylabel "microseconds in one operation, mean of the ranks"
set logscale y
set format y "%g"
set yrange [0.1:*]
set grid ytics back linestyle 20
set style data histograms
set style histogram clustered gap 1
set style fill solid 0.85 noborder
set bmargin 5.5
set key outside right top Left reverse
drawing = 'plot data using 2:xtic(7) title "computing", \
    data using 3 title "exchanging", \
    data using 4 title "waiting"'
