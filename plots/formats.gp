# `drawing` holds the plot command. Each terminal has its own units for text, lines and marks.
face = sprintf("sans,%g", font_size)
heavy = font_size / 8
set terminal pdfcairo size width / 72, height / 72 noenhanced font face fontscale 0.75 \
    linewidth 1.8 * heavy dashlength 2
set output name.".pdf"
mark_size = 0.6 * heavy
set pointsize mark_size
eval drawing
zoom = dots_per_inch / 72
set terminal pngcairo size width * zoom, height * zoom noenhanced font face fontscale 0.75 * zoom \
    linewidth 0.9 * heavy * zoom dashlength 2
set output name.".png"
mark_size = 0.62 * heavy * zoom
set pointsize mark_size
eval drawing
zoom = 96 / 72.0
set terminal svg size width * zoom, height * zoom fixed noenhanced background rgb "white" \
    font sprintf("DejaVu Sans,%g", font_size * zoom) linewidth 0.9 * heavy * zoom dashlength 1
set output name.".svg"
mark_size = 0.45 * heavy * zoom
set pointsize mark_size
eval drawing
unset output
