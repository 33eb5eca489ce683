#!/usr/bin/env bats
load common

# Imports the CSV on standard input into ./out.
imported() { cat >rows.csv && "$SANITIZED" import rows.csv --out out >table; }

# The efficiency of each case in percent, or null.
efficiencies() { jq -c '[.cases[].efficiency.value | if . then . * 100 | round else . end]' out/summary.json; }

# The x and y of the curve with this title.
curve() { awk -v title="# \"$2\"" '$0 == title { on = 1; next } !NF { on = 0 } on { printf "%s:%s ", $1, $2 }' "$1"; }

# timed FOLDER FILTER: the stored run, in which jq's FILTER gives each case's time from its id.
timed() { rewrite "$BATS_FILE_TMPDIR/stored" "$1" ".samples = [.id | $2]" && "$SANITIZED" plot "$1"; }

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    printf '%s\n' 'command = true {n}' 'keys = n=1' 'scaling = weak' >求解.program
    printf '%s\n' 'ranks=1 scaling=weak -- true 100' 'ranks=2 scaling=weak -- true 200' \
        '求解.program ranks=1,2' '求解.program threads=2' >suite
    "$HEADROOM" run suite launches=1 counters=none --out stored
}

@test "weak scaling at 88% reads as 88%, with its interval, in every output" {
    imported <<END
benchmark,ranks,scaling,seconds
app,2,weak,0.88
app,2,weak,0.8
app,2,weak,0.9
app,4,weak,1
app,4,weak,0.9
app,4,weak,1.6
END
    holds '.cases[1] | .scaling.kind == "weak" and (.scaling.base | test("ranks=2"))
        and ([.speedup[], .efficiency[]] | map(. * 100 | round)) == [176, 100, 200, 88, 50, 100]'
    grep -qE ' 1.76 +1.00 to 2.00 +88.0% +50.0 to 100.0%' table
    grep -q ',scaling,speedup,speedup_low,speedup_high,efficiency,efficiency_low,efficiency_high$' out/summary.csv
    grep -q ',weak,1.76,1,2,0.88,0.5,1$' out/summary.csv
    grep -q '>88.0%<' out/report.html
    "$SANITIZED" export out --format latex | grep -q '1.76 & 1.00--2.00 & 88.0 & 50.0--100.0'
    [ "$(curve out/figures/app-scaling.dat ideal)" = "2:100 4:100 " ]
    grep -q '^4 88 50 100 ' out/figures/app-scaling.dat
    "$SANITIZED" plot out y=speedup --title Mine --yrange 1:4 --out chosen
    [ "$(curve chosen/figures/app.dat ideal)" = "2:1 4:2 " ]
    grep -q '^4 1.76 1 2 ' chosen/figures/app.dat
    grep -q '^Mine' chosen/figures/app.txt
}

@test "the amount tells strong from weak, and two studies may share their first case" {
    imported <<END
benchmark,n,ranks,seconds,amount,unit
app,10,1,8,100,cells
app,10,2,5,100,cells
app,10,4,4,100,cells
app,14,2,10,196,cells
app,20,4,16,400,cells
app,99,4,16,9801,cells
END
    [ "$(efficiencies)" = "[100,80,50,78,50,null]" ]
    holds '[.cases[].scaling.kind] == ["strong", "strong", "strong", "weak", "weak", null]'
    [ "$(curve out/figures/app-scaling.dat ideal)" = "1:1 2:2 4:4 " ]
    grep -q '^Weak scaling of app' out/figures/app-scaling-2.txt
}

@test "a size for each rank makes a weak study of a built-in benchmark, and a collective makes none" {
    "$HEADROOM" run transpose n_per_rank=64 ranks=4,16 on=model compute_rate=1G --out out
    all_cases '.scaling.kind == "weak"'
    holds '.cases | (.[1].efficiency.value - .[1].rate.value / .[0].rate.value / 4 | fabs) < 1e-9'
    rm -r out
    printf '%s\n' benchmark,bytes,ranks,seconds sum,8,2,1 sum,8,4,2 | imported
    all_cases '.scaling == null'
}

@test "six curves have one ideal line, and threads have their own study" {
    { echo benchmark,n,ranks,scaling,seconds && printf 'app,%s,strong,2\n' {1..6},{1,2}; } | imported
    [ "$(grep -c '^# "' out/figures/app-scaling.dat)" -eq 7 ]
    [ "$(curve out/figures/app-scaling.dat ideal)" = "1:1 2:2 " ]
    rm -r out
    printf '%s\n' benchmark,threads,scaling,seconds a,1,strong,6 a,4,strong,2 b,1,weak,6 b,4,weak,10 | imported
    [ "$(efficiencies)" = "[100,75,100,60]" ]
    grep -q 'x_label = "threads"' out/figures/a-scaling.gp
}

@test "an unknown or contradicted kind gives no efficiency and no ideal, and says what would" {
    printf '%s\n' benchmark,ranks,seconds app,1,1 app,2,1.1 | imported
    all_cases '.speedup == null and .efficiency == null and .scaling.kind == null'
    grep -l scaling=weak table out/report.html out/figures/app-scaling.txt | wc -l | grep -qx 3
    run -1 grep ideal out/figures/app-scaling.dat
    run -2 "$SANITIZED" plot out y=efficiency
    says scaling=strong
    rm -r out
    printf '%s\n' ranks,scaling,seconds,amount,unit 1,strong,1,5,cells 2,strong,1,10,cells | imported
    all_cases '.efficiency == null and (.scaling.reason | test("said to be strong"))'
    printf '%s\n' 'command = true' 'scaling = week' >bad.program
    run -2 "$SANITIZED" run bad.program
    says "bad.program:2: scaling: write strong or weak"
}

@test "a command's word may grow with the ranks, and a weak program's threads share its work" {
    timed out 'if test("threads=2") then 0.625 elif test("ranks=2") then 1.25 else 1 end'
    [ "$(efficiencies)" = "[100,80,100,80,80]" ]
    holds '[.cases[].scaling.kind] == ["weak", "weak", "weak", "weak", "strong"]'
    [ "$(curve out/figures/true-scaling.dat true)" = "1:100 2:80 " ]
    grep -q '^Weak scaling of 求解\.' out/figures/*.program-scaling.txt
    run -1 grep -e 'the benchmark' -e '\.program' -e true-2 out/figures/*.txt
}

@test "a finished run takes the kind of scaling afterwards, and measures nothing again" {
    "$HEADROOM" run ranks=1,2 launches=1 counters=none --out out -- true
    cp out/samples.jsonl before
    "$HEADROOM" run ranks=1,2 launches=1 counters=none scaling=strong --resume --out out -- true
    all_cases '.scaling.kind == "strong" and .efficiency.value > 0'
    cmp before out/samples.jsonl
}

@test "LaTeX takes any script, and leaves out the figures and columns that show nothing" {
    timed out 1
    "$HEADROOM" plot out --style ieee-column
    "$SANITIZED" export out --format latex >one.tex
    grep -q 'label{fig:true-scaling}' one.tex
    grep -q 'label{tab:true-scaling}' one.tex
    grep -q 'raggedright 2 ranks, 200' one.tex
    run -1 grep -e fig:overview -e fig:counters -e 'fig:true}' -e ' & peak' one.tex
    command -v pdflatex || skip "there is no pdflatex"
    "$SANITIZED" export out out --format latex --label 'Ωμέγα Łódź ©µ Жук 😀 عربي' --label $'a\xff\xc3\x7f\xed\xa0\x80' |
        sed 's/label{/&both-/' >two.tex
    printf '%s\n' '\documentclass{IEEEtran}\usepackage{booktabs,graphicx}\usepackage[T1]{fontenc}' \
        '\begin{document}\listoftables\input{one}\input{two}\end{document}' >paper.tex
    pdflatex -interaction=nonstopmode -halt-on-error -no-shell-escape paper.tex
    pdflatex -interaction=nonstopmode -halt-on-error -no-shell-escape paper.tex
    pdftotext paper.pdf - | grep -q 'U+6C42'
    run -1 bash -c 'pdftotext paper.pdf - | grep U+0141'
}

@test "a program that is named like another benchmark keeps its whole name" {
    echo 'command = true' >transpose.program
    printf '%s\n' transpose.program 'transpose n=64 ranks=1' >suite
    measure ./suite
    grep -q '^Time of transpose.program\.' out/figures/transpose.program.txt
}

@test "runs that share no case are no history" {
    for n in 1 2 3 4 5 6 7; do
        printf '%s\n' benchmark,n,seconds "app,$n,1" >"$n.csv"
        "$HEADROOM" import "$n.csv" --out "run$n" >/dev/null
    done
    "$SANITIZED" plot run? --out all
    [ -e all/figures/app.pdf ]
    [ ! -e all/figures/app-history.pdf ]
}
