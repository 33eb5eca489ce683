# `drawing` holds the plot command.
set terminal svg size width, height dynamic noenhanced font "sans-serif,12" background rgb "white"
set output name.".svg"
eval drawing
set terminal pngcairo size width, height noenhanced font "sans,9"
set output name.".png"
eval drawing
unset output
