# Okabe and Ito's colours, which colour-blind readers can tell apart, each with a mark of its own.
set linetype 1 linecolor rgb "#0072B2" pointtype 7
set linetype 2 linecolor rgb "#D55E00" pointtype 5
set linetype 3 linecolor rgb "#009E73" pointtype 9
set linetype 4 linecolor rgb "#CC79A7" pointtype 13
set linetype 5 linecolor rgb "#E69F00" pointtype 11
set linetype 6 linecolor rgb "#56B4E9" pointtype 15
set linetype 7 linecolor rgb "#000000" pointtype 2
set linetype 8 linecolor rgb "#808080" pointtype 3
set linetype cycle 8
set border 3 linecolor rgb "#444444"
set tics nomirror out scale 0.6 textcolor rgb "black"
set style line 20 linecolor rgb "#dddddd" linewidth 1 dashtype solid
data = name.".dat"
width = 820
