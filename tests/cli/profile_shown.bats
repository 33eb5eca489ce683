#!/usr/bin/env bats
# An MPI profile reaches the screen, the figures, the report and the exports.
load common
export HEADROOM_REPEATS=0

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cp "$HEADROOM_BUILD/examples/jacobi" .
    "$HEADROOM" run ranks=1,2 launches=2 budget=1ms counters=none --out real -- ./jacobi uneven 64 100 >screen
}

# Gives the cases on two ranks a profile of $1 ranks, of which the last computes twice as long.
planted() {
    rewrite "$BATS_FILE_TMPDIR/real" out "if .profile.compute_seconds | length == 2 then .profile += {seconds: 1, wall_seconds: 1.1,
        busiest_seconds: 0.8, compute_seconds: ([range($1 - 1) | 0.4] + [0.8]), traffic: $2} else . end |
        del(.conditions.runqueue, .conditions.steal, .conditions.throttling, .warnings, .warning_codes)"
}

@test "the example gives the same result however its rows are split, and its run says where the time goes" {
    result() { "$(real_mpiexec)" -n "$1" "$HEADROOM_BUILD/examples/jacobi" "$2" 9 30; }
    [[ $(result 1 even) == "the largest change in step 30 is 0."* && $(result 2 uneven) == "$(result 1 even)" ]]
    cd "$BATS_FILE_TMPDIR"
    grep -q "from MPI_Init to MPI_Finalize on 2 ranks; start-up .*; largest rank" screen
    grep -q "% links (modelled)" screen
    grep -Eq '<td>MPI_Allreduce<td[^>]*>8 B<td[^>]*>200<' real/report.html
    [[ $(grep -v '^#' real/figures/jacobi-traffic.dat) == $'1 0 51.5625\n0 1 51.5625' ]] # 100 rows of 66 doubles, in KiB
    grep -q "leaves out collectives" real/figures/jacobi-traffic.txt
    [[ -s real/figures/time-split.pdf && -s real/figures/jacobi-ranks.pdf ]]
}

@test "one slow rank in 10,000 stays visible, and a program without messages has no map" {
    planted 10000 '{ranks_per_group: 5000, bytes: [[0, 0], [0, 0]]}'
    "$SANITIZED" plot out --style acm-column
    [[ $(grep -vc '^#' out/figures/jacobi-ranks.dat) -le 100 && ! -e out/figures/jacobi-traffic.dat ]]
    [[ $(tail -n 1 out/figures/jacobi-ranks.dat) == *" 9999.5 0 40"*" 800 1000 800" ]]
    run -0 "$SANITIZED" explain out
    says "load-imbalance, in 1 case"
    says "9999"
}

@test "the efficiencies reach the CSV, y= and LaTeX, and an anonymous artifact keeps the profile" {
    planted 2 '{ranks_per_group: 1, bytes: [[0, 9], [9, 0]]}'
    "$SANITIZED" plot out y=load_balance --style acm-column --out chosen
    grep -q "^2 75 75 75 " chosen/figures/jacobi.dat
    run -0 "$SANITIZED" export out --format csv
    says ",load_balance,communication_efficiency,parallel_efficiency"
    says ",0.75,0.8,0.6"
    run -0 "$SANITIZED" export out --format latex --anonymous
    says "& 2 & 75.0 & 80.0 & 60.0"
    "$SANITIZED" export out --format artifact --anonymous --out bundle
    "$SANITIZED" export "$(dirname "$(find bundle -name samples.jsonl)")" --format json >kept.json
    holds '[.cases[].profile | select(.load_balance == 0.75) | .traffic.bytes] == [[[0, 9], [9, 0]]]' kept.json
}

@test "the reason for a missing profile is given, but not on the last screen of a program without MPI" {
    rewrite "$BATS_FILE_TMPDIR/real" lost 'del(.profile) | .no_profile = "cannot load /home/someone/lib.so"'
    run -0 "$SANITIZED" explain lost
    says "none: cannot load /home/someone/lib.so"
    run -0 "$SANITIZED" export lost --format json --anonymous
    says '"no_profile": "cannot load'
    run ! says someone
    run -0 "$HEADROOM" run ranks=1 launches=1 budget=1ms counters=none --out out -- true
    run ! says Profile
    run -0 "$SANITIZED" explain out
    says "none: it started no shared MPI"
    grep -q "it started no shared MPI" out/report.html
}
