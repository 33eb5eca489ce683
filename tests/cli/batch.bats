#!/usr/bin/env bats
# shellcheck disable=SC2016 # text that must stay text, and scripts for the shell that they are handed to
load common

on_slurm() {
    { [[ $EUID == 0 && -x /usr/sbin/slurmd ]] && unshare -n true; } || skip "Slurm's daemons need root"
    need_hydra
    timeout -s KILL "${SLURM_SECONDS:-150}" "$BATS_TEST_DIRNAME/slurm_cluster.sh" "$@"
}

has_records() { [ "$(wc -l <out/samples.jsonl)" -ge "$1" ]; } 2>/dev/null
launched_once_each() { jq -se --argjson count "$1" 'map(.launch) == [range($count)]' out/samples.jsonl; }

@test "a job script has what the flags and the site file ask for" {
    printf '\xef\xbb\xbfScheduler = SLURM\r\n\r\npartition=short \r\nmodule = gcc\r\nmodule = mpich/4\r\naccount = old\r\n' >site
    run -0 "$SANITIZED" submit quick --site site --account a1 --exclusive --time 90m --nodes 2,4 --directive=--qos=high --dry-run
    for line in --nodes=2 --nodes=4 --time=1:30:00 --partition=short --account=a1 --exclusive --qos=high --signal=B:USR1; do
        says "#SBATCH $line"
    done
    says "module load mpich/4"
    [ ! -e results ]
    run -2 "$SANITIZED" submit quick --scheduler slurm --time 30
    says "like 30m"
    echo 'partiton = x' >site
    run -2 "$SANITIZED" submit quick --site site
    says "site:1: unknown key 'partiton'; the nearest is 'partition'"
}

@test "a site file's values mean what they say" {
    printf '%s\n' 'scheduler = "slurm"' 'account=proj#12 # ours' 'module="gcc/13"' "module=fftw, \\" ' mpich' 'exclusive=True' \
        'time = 1-00:00:00' "directive = --comment='run #1'" 'mpiexec = flux run -n {ranks}' >site
    run -0 "$SANITIZED" submit quick --site site --dry-run
    for line in '#SBATCH --account="proj#12"' 'module load gcc/13' 'module load fftw' 'module load mpich' '#SBATCH --exclusive' \
        '#SBATCH --time=24:00:00' "#SBATCH --comment='run #1'" "export MPIEXEC='flux run -n {ranks}'"; do
        grep -qxF "$line" <<<"$output"
    done
    UCX_TLS='rc, sm' run -0 "$SANITIZED" submit quick --scheduler pbs --dry-run
    says "export UCX_TLS='rc, sm'"
    run ! grep -e -V <<<"$(grep '^#PBS' <<<"$output")"
}

@test "--cores asks for cores and not for hardware threads, and --exclusive for whole hosts" {
    run -0 "$SANITIZED" submit quick --scheduler slurm --cores 4 --dry-run
    says $'--ntasks-per-node=4\n#SBATCH --threads-per-core=1'
    run -2 "$SANITIZED" submit quick --scheduler slurm --cores 4 --directive={--gpus=2,--ntasks-per-gpu=2} --dry-run
    says "leave --cores out"
    run -0 "$SANITIZED" submit quick --scheduler pbs --cores 4 --exclusive --dry-run
    says $'select=1:ncpus=4:mpiprocs=4\n#PBS -l place=scatter:exclhost'
    mkdir bin
    printf '#!/bin/sh\nprintf "n\\n     resources_available.ncpus = %%s\\n\\n" 0 128 104 208\n' >bin/pbsnodes
    chmod +x bin/pbsnodes
    PATH=$PWD/bin:$PATH run -0 "$SANITIZED" submit quick --scheduler pbs --exclusive --dry-run
    says select=1:ncpus=104:mpiprocs=104
    echo 'exit 1' >>bin/pbsnodes
    PATH=$PWD/bin:$PATH run -2 "$SANITIZED" submit quick --scheduler pbs --exclusive --dry-run
    says "add --cores"
}

@test "the time asked for grows with the nodes" {
    minutes() { "$HEADROOM" submit acceptance --scheduler slurm --nodes "$1" --dry-run | sed -n 's/.*--time=//p' | awk -F: '{ print 60 * $1 + $2 }'; }
    (($(minutes 512) > 30 && $(minutes 512) > 3 * $(minutes 4)))
}

@test "--wait follows a job on another cluster, and never gives the verdict of another run" {
    mkdir bin
    printf '#!/bin/sh\necho "123;other"\n' >bin/sbatch
    cat >bin/squeue <<'SCRIPT'
#!/bin/sh
case " $* " in *" --clusters=other "* | *" -M other "*) ;; *) echo "Invalid job id specified" && exit 1 ;; esac
echo "CLUSTER: other"
if mkdir asked 2>/dev/null; then echo state=PENDING; else touch asked-again; fi
SCRIPT
    chmod +x bin/*
    measure peak kind=flops
    PATH=$PWD/bin:$PATH run -2 "$HEADROOM" submit quick --scheduler slurm --wait --out out
    says "already holds a run"
    [ ! -e out/job.sh ]
    sed -i 's/"completed": true/"completed": false/' out/run.json
    PATH=$PWD/bin:$PATH run -1 "$HEADROOM" submit quick --scheduler slurm --wait --out out
    says "is another job's"
    run ! says "% of peak"
    [ -e asked-again ]
}

@test "PBS, by a stand-in: the job starts at home, names stay text, and the verdict is the run's" {
    mkdir bin home
    printf '#!/bin/sh\nhere=$PWD; grep -q "^#PBS -l select=1" job.sh && cd "%s/home" && PBS_JOBID=7.pbs bash "$here/job.sh" >"$here/job.log" 2>&1\necho Welcome; echo 7.pbs\n' "$PWD" >bin/qsub
    printf '#!/bin/sh\necho "qstat: $2 Job has finished, use -x or -H" >&2; exit 35\n' >bin/qstat
    chmod +x bin/*
    echo 'peak kind=flops launches=1 budget=10ms' >"it's \$(touch x).suite"
    PATH=$PWD/bin:$PATH run -0 "$HEADROOM" submit ./*.suite --scheduler pbs --wait --out 'a "b" `touch x`'
    holds '.completed and .job_id == "7.pbs"' a\ */run.json
    [ ! -e x ]
    PATH=$PWD/bin:$PATH run -1 "$HEADROOM" submit ./*.suite min_percent=999 --scheduler pbs --wait
    says min_percent
}

@test "after SIGKILL and half a line, --resume runs exactly the launches that are missing" {
    work=(run peak kind=flops ranks=1 launches=8 budget=10ms --out out)
    "$HEADROOM" "${work[@]}" &>log 3>&- &
    eventually has_records 1
    kill -STOP $!
    run -2 "$HEADROOM" "${work[@]}" --resume
    says "another run is writing"
    kill -KILL $!
    wait $! || true
    cp out/samples.jsonl before
    printf '{"format":1,"id":"pe' >>out/samples.jsonl
    run -2 "$HEADROOM" "${work[@]}" threads=2 --resume
    says "another suite"
    run -2 "$SANITIZED" "${work[@]}" --resume
    says "another build"
    "$HEADROOM" "${work[@]}" --resume
    launched_once_each 8
    cmp -n "$(wc -c <before)" before out/samples.jsonl
    holds '.completed and (.resumed | length == 1)' out/run.json
}

@test "Slurm runs all five benchmarks on two nodes with no flags, and its refusal is shown" {
    printf 'multigrid n=32\ntranspose n=256 algorithm=pairwise\nintercube transport=tcp\nbridge bytes=64K\nmatching depth=4\npeak kind=flops ranks=3\n' >suite
    run -1 on_slurm bash -c '"$HEADROOM" submit suite launches=1 budget=10ms --scheduler slurm --nodes 2 --launcher-args --label --wait --out out &&
        "$HEADROOM" submit quick --scheduler slurm --partition nowhere'
    says "invalid partition specified: nowhere"
    all_cases '.status == "ok" and .params.nodes == 2'
    holds '.launcher == ["srun", "--mpi=pmi2", "--label"] and .job_id == "1" and .hosts == ["node1", "node2"]' out/run.json
    holds '.cases[2].details.link.device == "eth0"'
}

@test "a job that is warned or cancelled stops cleanly, and the next one resumes it" {
    export -f has_records eventually
    run -0 on_slurm bash -c 'submit() { "$HEADROOM" submit peak kind=flops launches=10 budget=50ms --scheduler slurm --wait --out out; }
        (eventually has_records 1; scancel --batch --signal=USR1 1) &
        submit && exit 9
        (eventually has_records $(($(wc -l <out/samples.jsonl) + 1)); scancel 2) &
        submit && exit 9
        submit'
    says "job 1 ended before its run was complete"
    says "job 2 ended before its run was complete"
    launched_once_each 10
    all_cases '.status == "ok"'
    holds '[.resumed[].job_id] == ["2", "3"]' out/run.json
}
