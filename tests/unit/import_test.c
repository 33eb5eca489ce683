#include "tests/unit/unit.h"

#include "benchmarks/benchmarks.h"
#include "harness/import/imported_run.h"
#include "harness/user/user_benchmarks.h"

static const char OSU[] =
    "job 17 started\n"
    "# OSU MPI-CUDA Latency Test v5.6.3\n"
    "# Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)\n"
    "# Size          Latency (us)\n"
    "0                       0.50\n"
    "8                       2.00\n"
    "2 processes say goodbye\n"
    "# OSU MPI Bi-Directional Bandwidth Test v7.4\n"
    "# Datatype: MPI_CHAR.\n"
    "# Size      Bandwidth (MB/s)        Validation P50 Tail BW(MB/s)\n"
    "1024                 2048.00              Pass           2000.00\n"
    "2048                 4000.00              Fail           4000.00\n"
    "# OSU MPI Multiple Bandwidth / Message Rate Test v6.1\n"
    "# [ pairs: 4 ] [ window size: 64 ]\n"
    "# Size                  MB/s        Messages/s\n"
    "1                       8.00        8000000.00\n"
    "# OSU MPI Barrier Latency Test v5.3\n"
    "# Avg Latency(us)     Min Latency(us)     Max Latency(us)  Iterations\n"
    "             1.25                1.00                1.50        1000\n"
    "# OSU MPI Non-blocking All-to-Allv Personalized Exchange Latency Test v7.1\n"
    "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n"
    "# Size           Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)\n"
    "4                       9.00              5.00              4.00              0.00\n"
    "8                       9.00\n";

static const char IMB[] =
    "# Benchmarking PingPong \n"
    "# #processes = 2 \n"
    "# ( 6 additional processes waiting in MPI_Barrier)\n"
    "       #bytes #repetitions      t[usec]   Mbytes/sec\n"
    "         1024         1000         0.50      2048.00\n"
    "# Benchmarking Alltoall \n"
    "# #processes = 8 \n"
    "       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]      defects\n"
    "           64         1000         1.00         3.00         2.00         0.00\n"
    "          128         1000         1.00         3.00         2.00         1.00\n"
    "      4194304 out-of-mem.; needed X=   1.001 GB; use flag \"-mem X\"\n"
    "      8388608 time-out.; Time limit is over\n"
    "# Benchmarking Multi-Sendrecv \n"
    "# ( 2 groups of 4 processes each running simultaneous ) \n"
    "        Group       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]   Mbytes/sec\n"
    "            1           16         1000         1.00         2.00         1.50        16.00\n"
    "# Benchmarking Uniband \n"
    "# #processes = 4 \n"
    "       #bytes #repetitions   Mbytes/sec      Msg/sec\n"
    "            8         1000        32.00      4000000\n";

static const char NCCL[] =
    "# Collective test starting: all_gather_perf\n"
    "# nThread 1 nGpus 1 minBytes 8 maxBytes 4096 step: 2(factor)\n"
    "#  Rank  0 Group  0 Pid 11 on a device  0 [0000:01:00] GPU\n"
    "#  Rank  1 Group  0 Pid 12 on a device  1 [0000:02:00] GPU\n"
    "#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
    "#   (B) (elements)            (us) (GB/s) (GB/s)      (us) (GB/s) (GB/s)\n"
    "      0     0 float none  -1  0.10  0.00  0.00   0    0.10  0.00  0.00   0\n"
    "a:11:11 [0] NCCL INFO a line of its own\n"
    "   4096   512 float none  -1  20.0  0.20  0.10   7    10.0  0.41  0.20  N/A\n"
    "# Out of bounds values : 1 FAILED\n";

/* A line for each launch: its id, and its seconds and rate or else its status. Or the complaint. */
static char *imported(const char *text, const char *file_name)
{
    struct catalog catalog = catalog_open(&headroom_catalog);
    struct arena arena = {0};
    struct rows rows = {0};
    struct error error = {""};
    const bool good = rows_read(&arena, arena_text(&arena, text), file_name, &rows, &error) &&
                      imported_run_build(&arena, &catalog, rows, (struct named_texts){0},
                                         &(struct case_specs){0}, &error);
    char *lines = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&lines, &bytes);
    fputs(good ? "" : error.text, out);
    for (int64_t i = 0; good && i < rows.count; i++) {
        const struct record record = imported_record(rows.items[i]);
        const double seconds = record.samples.seconds.items[0];
        if (record.status == STATUS_OK)
            fprintf(out, "%s: %g s, %g %s\n", record.id, seconds, record.amount / seconds,
                    record.unit);
        else
            fprintf(out, "%s: %s\n", record.id, STATUS_NAMES[record.status]);
    }
    fclose(out);
    arena_release(&arena);
    catalog_close(&catalog);
    return lines;
}

static void assert_imports(const char *text, const char *file_name, const char *expected)
{
    char *const lines = imported(text, file_name);
    assert_string_equal(lines, expected);
    free(lines);
}

TEST(osu_tables_give_our_times_and_rates)
{
    assert_imports(OSU, "a.txt",
                   "intercube transport=mpi pattern=pingpong bytes=0 ranks=1 # osu cuda D-to-H: "
                   "5e-07 s, 2e+06 calls/s\n"
                   "intercube transport=mpi pattern=pingpong bytes=8 ranks=1 # osu cuda D-to-H: "
                   "2e-06 s, 4e+06 B/s\n"
                   "mpi op=bidirectional bytes=1K ranks=2 # osu: 1e-06 s, 1.024e+09 B/s\n"
                   "mpi op=bidirectional bytes=2K ranks=2 # osu: failed\n"
                   "mpi op=rate bytes=1 ranks=8 # osu: 5e-07 s, 8e+06 B/s\n"
                   "mpi op=barrier # osu: 1.25e-06 s, 800000 calls/s\n"
                   "mpi-other bytes=4 op=alltoallv_nonblocking # osu: 4e-06 s, 1e+06 B/s\n"
                   "mpi-other bytes=8 op=alltoallv_nonblocking # osu: failed\n");
}

TEST(imb_tables_give_the_slowest_rank_and_keep_failed_rows)
{
    assert_imports(
        IMB, "a.txt",
        "intercube transport=mpi pattern=pingpong bytes=1K ranks=1 # imb: 5e-07 s, 2.048e+09 B/s\n"
        "mpi op=alltoall bytes=64 ranks=8 # imb: 3e-06 s, 2.13333e+07 B/s\n"
        "mpi op=alltoall bytes=128 ranks=8 # imb: failed\n"
        "mpi op=alltoall bytes=4M ranks=8 # imb: failed\n"
        "mpi op=alltoall bytes=8M ranks=8 # imb: failed\n"
        "mpi-other bytes=16 op=sendrecv ranks=4 # imb 2 groups group 1: 2e-06 s, 8e+06 B/s\n"
        "mpi op=rate bytes=8 ranks=4 # imb: 5e-07 s, 3.2e+07 B/s\n");
}

TEST(nccl_rows_give_two_cases_with_the_bytes_of_one_rank)
{
    assert_imports(NCCL, "a.txt",
                   "mpi op=allgather bytes=2K ranks=2 # nccl: failed\n"
                   "mpi op=allgather bytes=2K ranks=2 # nccl in-place: 1e-05 s, 2.048e+08 B/s\n");
    assert_imports(
        "# nThread 1 nGpus 2\n# size count type redop time algbw busbw error time algbw busbw "
        "error\n"
        "8 4 half max 5.0 0.00 0.00 1e+00 5.0 0.00 0.00 0e+00\n# Out of bounds values : 1 FAILED\n",
        "logs/all_reduce.log",
        "mpi op=allreduce bytes=8 # nccl half max: failed\n"
        "mpi op=allreduce bytes=8 # nccl half max in-place: failed\n");
}

TEST(csv_columns_are_keys_or_measurements)
{
    assert_imports(
        "\xEF\xBB\xBF"
        "Benchmark; N ;Tool;Rate;Unit;Launch\r\n\r\ntranspose;1024;\"a;\"\"b\"\"\";2,5;GB/s;1\r\n"
        "transpose;1024;c;;GB/s;1\r\n",
        "a.csv",
        "transpose n=1024 # a;\"b\": 4e-10 s, 2.5e+09 B/s\ntranspose n=1024 # c: failed\n");
    assert_imports("bytes,mode,seconds\n4K,Two words,2e-6\n", "a.csv",
                   "csv bytes=4K mode='Two words' # csv: 2e-06 s, 2.048e+09 B/s\n");
    assert_imports("n,seconds\n1,2\n\n2,fast\n", "a.csv",
                   "a.csv:4: seconds is 'fast', which is no number above 0");
    assert_imports("sep=;\nMy results\nn;seconds\n8.0;NaN\n", "a.csv", "csv n=8 # csv: failed\n");
    assert_imports(
        "seconds;amount;unit\n0,5;16.777;cells\n", "a.csv",
        "a.csv:2: it has both a decimal comma and a point: write no separator of thousands");
    assert_imports("n,seconds\n1,2,3\n", "a.csv",
                   "a.csv:2: it has 3 fields, and the first line has 2");
    assert_imports("benchmark,m,seconds\nmultigrid,1,2\n", "a.csv",
                   "a.csv:2: multigrid m=1: the benchmark has no such key");
}

TEST(line_endings_labels_and_spaces_change_nothing)
{
    const char *const samples[] = {OSU, IMB, NCCL};
    uint64_t seed = 18;
    for (int round = 0; round < 30; round++) {
        const char *const clean = samples[round % 3];
        char *messy = NULL;
        size_t bytes = 0;
        FILE *const out = open_memstream(&messy, &bytes);
        fputs("\xEF\xBB\xBF", out);
        for (const char *letter = clean; *letter != '\0'; letter++) {
            const char *const endings[] = {"\n", "\r\n", " \n\n", "\n0: ", "\n\t"};
            if (*letter == '\n')
                fputs(endings[random_below(&seed, COUNT_OF(endings))], out);
            else
                fputc(*letter, out);
        }
        fclose(out);
        char *const expected = imported(clean, "a.txt");
        assert_imports(messy, "a.txt", expected);
        free(expected);
        free(messy);
    }
}

int main(void)
{
    return RUN_TESTS(CASE(osu_tables_give_our_times_and_rates),
                     CASE(imb_tables_give_the_slowest_rank_and_keep_failed_rows),
                     CASE(nccl_rows_give_two_cases_with_the_bytes_of_one_rank),
                     CASE(csv_columns_are_keys_or_measurements),
                     CASE(line_endings_labels_and_spaces_change_nothing));
}
