# Okabe and Ito's colours, which colour-blind readers can tell apart. Twelve series differ in mark or
# dashes too, so they stay apart in grey.
colour(s) = int(word("0x0072B2 0xD55E00 0x009E73 0xCC79A7 0xE69F00 0x56B4E9 0x444444", int(s) % 7 + 1) + 0)
# The mark of series s with basis b: filled if measured (0), hollow if emulated (1), a cross if
# simulated (2), none if modelled (3), and a plus if imported (4).
mark(s, b) = b == 4 ? 1 : b == 3 ? 0 : b == 2 ? 2 + s % 2 : int(word("7 5 9 13 11 15", s % 6 + 1)) - b
set dashtype 2 (9, 4)
set dashtype 3 (9, 3, 2, 3)
set dashtype 4 (4, 3)
set dashtype 5 (1.6, 2.4)
set dashtype 6 (16, 5)
across(points) = points / width
up(points) = points / height
# A height above the note at the foot of the figure.
above(points) = (foot + points) / height
line = 1.25 * font_size
data = name.".dat"
set border 3 linecolor rgb "#444444" linewidth 0.7
set tics nomirror out scale 0.5 textcolor rgb "black"
unset mxtics
unset mytics
unset key
set style line 20 linecolor rgb "#dddddd" linewidth 0.5 dashtype solid
set tmargin at screen 1 - up(top)
set rmargin at screen 1 - across(font_size)
set label note at screen across(0.3 * font_size), up(foot - 0.7 * line) left
set label heading at screen 0.5, 1 - up(0.8 * line) center
