#!/usr/bin/env bats
# shellcheck disable=SC2016 # the odd label must stay as it is
load common

ODD='a_b^c @d & {e} "f" '\''g'\'' `touch ran` $(touch ran) 5% #12 <i>é'

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    printf '%s\n' 'multigrid n=16,32 ranks=1,2' 'transpose n=64,128 algorithm=alltoall,pairwise' \
        'peak kind=flops stores=nontemporal' 'peak bytes=64K meant_for=memory' >suite
    "$HEADROOM" run suite launches=2 budget=5ms --out stored
}

stored() { cp -r "$BATS_FILE_TMPDIR/stored" "$1"; }
words_of() { pdftotext -layout "$1" - | tr -s ' \n' ' '; }

@test "a paper's figures have its width, embedded outline fonts and text of 8 points" {
    stored out
    for style in acm-column:240 ieee-page:515; do
        "$SANITIZED" plot out --style "${style%:*}"
        for figure in out/figures/*.pdf; do
            pdfinfo "$figure" | grep -q "^Page size: *${style#*:} x"
            pdffonts "$figure" | awk 'NR > 2 { fonts++; bad += /Type 3/ || $(NF - 4) != "yes" } END { exit bad || !fonts }'
            pdftohtml -xml -zoom 10 -stdout -i "$figure" | grep -o 'size="[0-9]*"' | tr -dc '0-9\n' | sort -n | head -1 >>sizes
            xmllint --noout --nonet "${figure%.pdf}.svg"
        done
    done
    ls out/figures/{overview,roofline,multigrid,multigrid-scaling,multigrid-levels,transpose}.png
    [ "$(sort -n sizes | head -1)" -ge 24 ] # pdftohtml zooms by 3 at most
}

@test "a legend leaves out the sweeps that follow from the order" {
    measure multigrid n=16,32 order=2,4 ranks=1
    grep -q 'fourth order' out/figures/multigrid.svg
    run -1 grep sweeps out/figures/multigrid.svg
}

@test "gnuplot alone redraws a figure from its script and data" {
    cp "$BATS_FILE_TMPDIR"/stored/figures/transpose.{gp,dat} .
    gnuplot --default-settings transpose.gp
    cmp transpose.svg "$BATS_FILE_TMPDIR/stored/figures/transpose.svg"
}

@test "no command writes through a link in a run's folder" {
    stored out
    echo mine >victim
    for file in out/figures/* out/{report.html,summary.json,summary.csv,launch.log}; do ln -sf "$PWD/victim" "$file"; done
    # A draft's name ends with the writer's process id.
    bash -c 'ln -s "$PWD/victim" out/.report.html.$$ && exec "$0" plot out' "$HEADROOM"
    [ -z "$(find out/figures out/report.html -type l)" ]
    run ! "$HEADROOM" run "$BATS_FILE_TMPDIR/suite" launches=3 budget=5ms --resume --out out
    says "symbolic links"
    [ "$(cat victim)" = mine ]
    mkdir elsewhere
    rm -r out/figures
    ln -s ../elsewhere out/figures
    run -1 "$HEADROOM" plot out
    says "is a link"
    rmdir elsewhere
}

@test "gnuplot loads nothing from a run's folder, whatever that is called" {
    folder=$ODD$'\n]>'
    stored "$folder"
    for library in $(ldd "$(command -v gnuplot)" | awk '/cairo/ { print $1 }'); do echo broken >"$folder/figures/$library"; done
    echo 'exit error "loaded"' >"$folder/figures/.gnuplot"
    rm "$folder"/figures/*.svg
    cd "$folder/figures"
    HOME=$PWD LD_LIBRARY_PATH=:$LD_LIBRARY_PATH "$HEADROOM" plot ..
    cmp transpose.svg "$BATS_FILE_TMPDIR/stored/figures/transpose.svg"
    run -1 grep -l "$BATS_TEST_TMPDIR" ./*.{svg,gp,pdf}
}

@test "a skipped case shows as such, and one meant for memory warns when it fits the cache" {
    stored out
    grep -q 'flops.* NaN NaN NaN .*"skipped"' out/figures/overview.dat
    holds '.cases[-1].warnings | any(test("meant for memory"))'
}

@test "overlaid runs keep their labels as typed, and run nothing" {
    stored a
    stored b
    "$SANITIZED" plot a b transpose --label "$ODD" --label after --out both
    [[ $(words_of both/figures/transpose.pdf) == *"$ODD alltoall"*"after pairwise"* ]]
    xmllint --noout --nonet both/figures/*.svg
    run -1 grep -F '<i>' both/report.html
    [ -z "$(find . -name ran)" ]
    [ ! -e both/figures/multigrid.pdf ]
}

@test "plot selects cases, the x axis and the series" {
    stored out
    "$SANITIZED" plot out multigrid N=32 x=ranks y=seconds --out chosen
    [ "$(grep -c '"multigrid n=32 ' chosen/figures/multigrid.dat)" -eq 4 ]
    run -1 grep n=16 chosen/figures/multigrid.dat
    "$SANITIZED" plot out transpose x=algorithm series=n --out turned
    [[ $(words_of turned/figures/transpose.pdf) == *"alltoall pairwise algorithm n=64 n=128"* ]]
    run -2 "$SANITIZED" plot out x=rank
    says "the nearest is 'ranks'"
    run -2 "$SANITIZED" plot out transpose n=7
    says "no case is selected"
}

@test "many runs give a history, in the order of their dates" {
    for day in 3 1 2 7 6 5 4; do
        rewrite "$BATS_FILE_TMPDIR/stored" "day$day" ".samples = [$day]"
        jq ".started = \"2026-01-0${day}T00:00:00Z\"" "$BATS_FILE_TMPDIR/stored/run.json" >"day$day/run.json"
    done
    "$SANITIZED" plot day{3,1,2,7,6,5,4} transpose n=64 algorithm=pairwise y=seconds --out past
    [ "$(awk '/^[0-9]/ && n++ < 7 { if (n == 1) first = $2; printf "%s ", $2 / first }' past/figures/transpose-history.dat)" = "1 2 3 4 5 6 7 " ]
}

@test "the report stands alone, sorts its table, and fits a wide and a narrow window" {
    command -v chromium || skip "there is no Chromium"
    need_namespaces
    cp "$BATS_FILE_TMPDIR/stored/report.html" "$BATS_TEST_DIRNAME/report_probe.html" .
    HOME=$PWD run -0 --separate-stderr timeout 100 unshare -Urnpf --mount-proc --kill-child chromium --headless \
        --no-sandbox --disable-gpu --disable-dev-shm-usage --allow-file-access-from-files --dump-dom report_probe.html
    for width in 1280 360; do
        says "$width: first=MEASURED overflow=0 broken=0 outside=0 sorted=true reversed=true"
    done
}

@test "the LaTeX export has a row for each case, and the method" {
    stored out
    jq '.topology.cpu = "a_b & 5% \\c"' "$BATS_FILE_TMPDIR/stored/run.json" >out/run.json
    run -0 "$SANITIZED" export out --format latex
    says 'a\_b \& 5\% \textbackslash{}c'
    says "had 2 fresh launches"
    [ "$(grep -c '^\\raggedright .*\( & .*\)\{6\} \\\\$' <<<"$output")" -eq 10 ]
    says skipped
}

@test "an anonymous artifact names no host, user or path, and reruns" {
    stored out
    sed -i "s/\"$(hostname)\"/\"secret-host\"/g" out/run.json out/samples.jsonl
    grep -q secret-host out/samples.jsonl
    "$SANITIZED" export out --format artifact --anonymous --out bundle
    run -1 grep -rIlw -e secret-host -e "$BATS_FILE_TMPDIR" -e "$HEADROOM_BUILD" -e "\"$(id -un)\"" bundle
    grep -q "Expected run time" bundle/README.md
    grep -q "gnuplot roofline.gp" bundle/README.md
    grep -q '^#SBATCH' bundle/job.sh
    run -3 bundle/rerun.sh
    [ "$(jq '[.cases[].id]' bundle/rerun/summary.json)" = "$(jq '[.cases[].id]' out/summary.json)" ]
}

@test "an anonymous export hides paths and tokens in variables, keys and arguments, and keeps cases apart" {
    mkdir zz_folder
    printf '#!/bin/sh\n[ "$1" != fail ] || { echo "$3 $API_TOKEN" >&2; exit 1; }\n' >zz_folder/app
    chmod +x zz_folder/app
    printf '%s\n' 'transpose n=64 ranks=1 env.DATA=/zz_a/x,[/zz_b/x,y] env.API_TOKEN=zz_word env.MODE=close' \
        "ranks=1 file=/zz_c/in -- ./zz_folder/app -n 256 --in={file} -pzz_pass --token 987654 'zz_d/a b'" \
        'ranks=1 env.API_TOKEN=zz_word -- ./zz_folder/app fail -p zz_other' \
        'nodes=99 -- ./zz_folder/app /zz_e' >suite
    run -1 "$HEADROOM" run suite launches=1 budget=5ms --out out
    "$SANITIZED" export out --format artifact --anonymous --out bundle
    for format in json csv latex bencher; do "$SANITIZED" export out --format $format --anonymous >bundle/$format 2>&1; done
    run -1 grep -rIE -e zz_ -e '[ "]987654[ "]' bundle
    grep -q 'env.API_TOKEN=HIDDEN1 env.DATA=HIDDEN3 env.MODE=close' bundle/cases.suite
    grep -q -- '-- ./app -n 256 ' bundle/cases.suite
    [ "$("$SANITIZED" export bundle/run --format json | jq -c '[.cases[].status]')" = "$(jq -c '[.cases[].status]' out/summary.json)" ]
    rm -r out
    measure transpose n=64 ranks=1 env.DATA=/zz_a/x
    "$SANITIZED" export out --format artifact --anonymous --out other
    run -1 grep -rI zz_ other
}

@test "the reference run opens whole" {
    mkdir out
    cp "$ROOT"/results/reference/{run.json,samples.jsonl} out
    "$SANITIZED" plot out
    holds ".completed and ([.cases[].launches] | add) == $(wc -l <out/samples.jsonl)"
    all_cases '.status == "ok" and .rate.value > 0'
}

@test "curves that share a peak draw it once, with its interval, and others name theirs" {
    rewrite "$BATS_FILE_TMPDIR/stored" same 'if .status == "ok" then .peak.value = 1e11 + .launch * 1e10 else . end'
    "$SANITIZED" plot same transpose --style acm-column --out one
    [ "$(grep -c '^# "peak' one/figures/transpose.dat)" -eq 1 ]
    [ "$(grep -A1 '^# "peak"' one/figures/transpose.dat | tail -1 | cut -d' ' -f2-4)" = "105 100 110" ]
    [[ $(words_of one/figures/transpose.pdf) != *Whiskers* ]]
    grep -q Whiskers one/figures/transpose.txt
    rewrite same apart 'if .id | test("pairwise") then .peak.value *= 2 else . end'
    "$SANITIZED" plot apart transpose --label 'a]]>b' --out two
    grep -q '^# "peak: .*pairwise"' two/figures/transpose.dat
    xmllint --noout --nonet two/figures/*.svg
    # These two peaks have only n=128 in common.
    printf 'transpose %s\n' 'n=64,128 algorithm=alltoall' 'n=128,256 algorithm=pairwise' >suite
    measure ./suite
    rewrite out crossing '.peak.value = 1e11'
    "$SANITIZED" plot crossing transpose --out three
    [ "$(grep -c '^# "peak' three/figures/transpose.dat)" -eq 2 ]
}

@test "legends use words, and the user can rename a curve and set the title and the axes" {
    stored out
    grep -q '^# "2 ranks"' out/figures/multigrid.dat
    "$SANITIZED" plot out transpose --style acm-column --out own --rename pairwise=n=1 --title Mine --yrange 1GB/s:500GB/s --yscale log
    [[ $(words_of own/figures/transpose.pdf) == *Mine*"alltoall n=1"* ]]
    grep -qx 'set yrange \[1:500\]' own/figures/transpose.gp
    run -2 "$SANITIZED" plot out transpose n=64 --rename nothing=x
    says "names no curve"
    run -2 "$SANITIZED" plot out --yrange 0:1GB/s
    says "unknowns/s"
    run -2 "$SANITIZED" plot out --xrange 4:2
    says "MIN must be below MAX"
}

@test "the LaTeX export compiles with its figures, and sets runs side by side with their ratio" {
    command -v pdflatex || skip "there is no pdflatex"
    rewrite "$BATS_FILE_TMPDIR/stored" a '.samples = [1e-3]'
    rewrite a b '.samples = [2.5e-3]'
    "$HEADROOM" plot a transpose --style ieee-column --out chosen
    "$SANITIZED" export a --format latex --figures chosen >one.tex
    "$SANITIZED" export a b --format latex --label '[old]' --label "$ODD" | sed 's/label{/&both-/' >two.tex
    grep -q ' & 1.00 & 2.50 & 2.50 & -- \\\\$' two.tex
    grep -q 'label{fig:transpose}' one.tex
    printf '%s\n' '\documentclass{IEEEtran}\usepackage{booktabs,graphicx}\usepackage[T1]{fontenc}' \
        '\begin{document}\input{one}\input{two}\end{document}' >paper.tex
    pdflatex -interaction=nonstopmode -no-shell-escape paper.tex
    run -1 grep Overfull paper.log
}
