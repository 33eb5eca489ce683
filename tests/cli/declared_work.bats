#!/usr/bin/env bats
# A user's code gets the peak of its own mix, precision and working set.
load common
unset HEADROOM_SHORT_SAMPLES # some of these tests compare rates or counts
export HEADROOM_REPEATS=0

records() { "$HEADROOM" run --out out --turn=test "$1" launches=1 budget=1ms counters=none "${@:2}"; }
cases() { "$HEADROOM" export out --format json >summary.json && holds "[.cases[]] | $1" summary.json; }
compile() { local mpiexec && mpiexec=$(real_mpiexec) && "${mpiexec/mpiexec/mpicc}" -I"$HEADROOM_BUILD/include" "$@"; }
program() { printf '%s\n' 'command = echo time 1e-3' 'seconds = time (.*)' "${@:2}" >"$1.program" && echo "$1.program"; }

@test "the mix and the precision choose the probes, and flops past the double peak get no percentage" {
    {
        program axpy 'bytes_read = 8e3' 'bytes_updated = 8e3' 'flops = 2e3' 'precision = single'
        program fast 'flops = 1e12' 'bytes = 1e3'
        program only_flops 'flops = 1e12'
        program double 'flops = 1e12' 'precision = double'
    } >all.suite
    run -1 "$HEADROOM" run all.suite launches=1 budget=1ms counters=none fast.program.min_percent=50 --out out
    holds '.cases[0] | .rate.value == 24e6 and .details.working_bytes == 16e3 and .details.roofline.single_precision
        and (.peak.definition | test("1 read, 1 updated"))'
    holds 'all(.cases[1, 2]; .rate.value > 0 and .percent_of_peak == null and .details.roofline == null
        and any(.warnings[]; test("precision = single"))) and .cases[3].percent_of_peak > 110'
    holds '.cases[1].missed_floors[0] | test("declare its precision")'
    grep -q 'Declared work' out/report.html
    grep -qx 'bytes_updated = 8e3' out/report.html
    run -2 "$HEADROOM" run "$(program wrong 'bytes = 16' 'bytes_read = 8' 'bytes_updated = 8')" --out refused
    says "wrong.program:3: bytes = 16: it comes to 16, but"
}

@test "a kernel's working set is what its setup and first run touched, and at most its traffic" {
    cat >k.c <<'END'
#include <headroom.h>
#include <stdlib.h>
#include <string.h>
static char *in, *out;
static size_t n;
static const char *setup(struct headroom_case *self)
{
    n = self->integer(self, "n");
    in = memset(malloc(n), 1, n);
    out = self->allocate(self, n);
    self->allocate(self, 8 * n); /* never touched */
    return NULL;
}
static void run(struct headroom_case *self) { memcpy(out, in, n); }
static const char *check(struct headroom_case *self) { return out[n - 1] == 1 ? NULL : "wrong"; }
static void release(struct headroom_case *self) { free(in); }
HEADROOM_KERNEL = {.keys = "n=1 steps=100", .setup = setup, .run = run, .check = check, .release = release,
                   .bytes_read = "n * ranks * steps", .bytes_written = "n * ranks * steps"};
END
    compile -shared -fPIC k.c -o k.so
    printf 'k.so ranks=2 n=%s\n' 4M 1M 256K '256K steps=1' >all.suite
    records all.suite
    cases 'map(.details.working_bytes / (4 * .params.n)) | all(.[0, 1, 2]; . > 0.9 and . < 1.1) and .[3] <= 1 and .[3] > 0.9'
    cases 'all(.peak.definition | test("1 read, 1 written"))'
}

@test "a program's working set is its ranks' memory without MPI's own" {
    cat >hold.c <<'END'
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(int count, char **words)
{
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
#endif
    char *volatile data = memset(malloc(atol(words[1])), 1, atol(words[1]));
    usleep(300000);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
}
END
    compile -DWITH_MPI hold.c -o mpi && compile -Wl,--as-needed hold.c -o plain
    for name in mpi plain; do printf '%s\n' "command = ./$name {n}" 'keys = n=1' 'bytes = 1e10' >$name.program; done
    printf '%s\n' 'mpi.program ranks=2 n=256K,24M' 'plain.program n=4M' >all.suite
    records all.suite
    cases 'map(.details.working_bytes / .params.n / .params.ranks) | .[0] < 2 and all(.[1, 2]; . > 0.7 and . < 1.1)'
    cases '.[0].peak.limit == "cache" and all(.peak_memory_bytes > .params.n)'
}
