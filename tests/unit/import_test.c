#include "tests/unit/unit.h"

#include "benchmarks/benchmarks.h"
#include "common/text.h"
#include "harness/import/dates.h"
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
    "# ( 2 groups\u00a0of 4 processes each running simultaneous ) \n" /* pasted from a web page */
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
static char *imported_with(const char *text, const char *file_name, struct named_texts settings)
{
    struct catalog catalog = catalog_open(&headroom_catalog);
    struct arena arena = {0};
    struct rows rows = {0};
    struct error error = {""};
    struct tool_file file = {.name = file_name, .settings = settings};
    const bool good =
        rows_read(&arena, arena_text(&arena, text), &file, &rows, &error) &&
        imported_run_build(&arena, &catalog, rows, settings, &(struct case_specs){0}, &error);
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
    if (good && file.left_out > 0)
        fprintf(out, "%d left out from line %d\n", file.left_out, file.first_left_out);
    if (good && file.date != NULL)
        fprintf(out, "dated %s\n", file.date);
    fclose(out);
    arena_release(&arena);
    catalog_close(&catalog);
    return lines;
}

static char *imported(const char *text, const char *file_name)
{
    return imported_with(text, file_name, (struct named_texts){0});
}

static void assert_imports_with(const char *text, const char *key, const char *value,
                                const char *expected)
{
    char *const lines = imported_with(
        text, "a.txt", (struct named_texts){.items = &(struct named_text){key, value}, .count = 1});
    assert_string_equal(lines, expected);
    free(lines);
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
                   "mpi op=alltoallv bytes=4 mode=nonblocking # osu: 4e-06 s, 1e+06 B/s\n"
                   "mpi op=alltoallv bytes=8 mode=nonblocking # osu: failed\n");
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
        "mpi op=sendrecv bytes=16 ranks=4 # imb 2 groups group 1: 2e-06 s, 8e+06 B/s\n"
        "mpi op=rate bytes=8 ranks=4 # imb: 5e-07 s, 3.2e+07 B/s\n");
}

#define PINGPONG(ranks, more_headings, more_columns)                                               \
    "# Benchmarking PingPong\n# #processes = " ranks "\n"                                          \
    "#bytes #repetitions t[usec] Mbytes/sec" more_headings "\n8 1000 2.00 4.00" more_columns "\n"
#define IMB_JOB(part, command)                                                                     \
    "#    Intel(R) MPI Benchmarks 2021.7, " part "\n# Calling sequence was: \n\n# " command        \
    " \n" PINGPONG("2", "", "")
#define ONE_PAIR(tool)                                                                             \
    "intercube transport=mpi pattern=pingpong bytes=8 ranks=1 # " tool ": 2e-06 s, 4e+06 B/s\n"

TEST(unlike_imb_tables_with_one_title_are_different_cases)
{
    static const char *const JOBS[][2] = {
        {IMB_JOB("MPI-1 part (GPU)", "a.out"), ONE_PAIR("imb gpu")},
        {IMB_JOB("MPI-1 part", "IMB-MPI1 -iter 5 -sync 1 -data_type byte -map"), ONE_PAIR("imb")},
        {IMB_JOB("MPI-1 part (GPU)", "IMB-MPI1-GPU -mem_alloc_type device"), ONE_PAIR("imb gpu")},
        {IMB_JOB("MPI-1 part", "./IMB-MPI1-GPU -mem_alloc_type host"),
         ONE_PAIR("imb gpu mem_alloc_type host")},
        {IMB_JOB("MPI-1 part", "IMB-MPI1 -sync 0 -off_cache -1") "# All processes entering "
                                                                 "MPI_Finalize\n",
         ONE_PAIR("imb off_cache -1 sync off")},
        {PINGPONG("2", " Msg/sec", " 500000"), ONE_PAIR("imb p2p")},
        {PINGPONG("8", " Msg/sec", " 2000000"),
         "mpi-other bytes=8 op=pingpong ranks=8 # imb p2p: 2e-06 s, 4e+06 B/s\n"},
        {PINGPONG("2 (threads: 4)", "", ""), ONE_PAIR("imb 4 threads")},
        {PINGPONG("2", "", ""), ONE_PAIR("imb")}};
    struct arena arena = {0};
    struct texts log = {0};
    struct texts cases = {0};
    for (size_t i = 0; i < sizeof JOBS / sizeof *JOBS; i++) {
        APPEND(&arena, &log, JOBS[i][0]);
        APPEND(&arena, &cases, JOBS[i][1]);
    }
    assert_imports(texts_join(&arena, log, ""), "a.txt", texts_join(&arena, cases, ""));
    arena_release(&arena);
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
        "a.csv:2: amount has a point, and line 2 a decimal comma: write no separator of thousands");
    assert_imports("n,seconds\n1,2,3\n", "a.csv",
                   "a.csv:2: it has 3 fields, and the first line has 2");
    assert_imports("benchmark,m,seconds\nmultigrid,1,2\n", "a.csv",
                   "a.csv:2: multigrid m=1: the benchmark has no such key");
}

#define OLD_HEADINGS "# size count type redop time algbw busbw error time algbw busbw error\n"
#define NEW_HEADINGS                                                                               \
    "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
#define TWO_DEVICES "#  Rank 0 Pid 5 on 7node device 0\n#  Rank 1 Pid 6 on 7node device 1\n"
#define LOG "7node:5:5 [0] NCCL INFO 64 Bytes -> Algo 1 proto 0 time 20.5\n"
#define LATENCY "# OSU MPI Allreduce Latency Test v7.3\n# Size Avg Latency(us)\n"

TEST(nccl_values_stay_under_their_headings)
{
    assert_imports("# nThread 1\n" TWO_DEVICES OLD_HEADINGS
                   "64 8 float  40.00 1.64 1.23 0e+00 50.00 1.31 0.98 N/A\n",
                   "alltoall.txt",
                   "mpi op=alltoall bytes=32 ranks=2 # nccl: 4e-05 s, 800000 B/s\n"
                   "mpi op=alltoall bytes=32 ranks=2 # nccl in-place: 5e-05 s, 640000 B/s\n");
    assert_imports("# nThread 1\n" TWO_DEVICES NEW_HEADINGS "64 16 float sum -1" LOG LOG
                   "32.00 2.05 2.05 0" LOG "16.00 2.11 2.11 0\n"
                   "128 32 float sum -1 32.00 2.05 2.05 3" LOG "256 64 float sum -1 32.00 2.0",
                   "all_reduce.txt",
                   "mpi op=allreduce bytes=64 ranks=2 # nccl: 3.2e-05 s, 2e+06 B/s\n"
                   "mpi op=allreduce bytes=64 ranks=2 # nccl in-place: 1.6e-05 s, 4e+06 B/s\n"
                   "mpi op=allreduce bytes=128 ranks=2 # nccl: failed\n"
                   "mpi op=allreduce bytes=128 ranks=2 # nccl in-place: failed\n"
                   "mpi op=allreduce bytes=256 ranks=2 # nccl: failed\n"
                   "mpi op=allreduce bytes=256 ranks=2 # nccl in-place: failed\n");
}

#define SHORT_TABLE                                                                                \
    "# size count type redop time algbw busbw error\n64 8 float sum 2.00 0.03 0.03 0e+00\n"

TEST(an_old_nccl_table_takes_its_collective_from_the_user_the_log_or_the_name)
{
    assert_imports(TWO_DEVICES "# nThread 1\n" TWO_DEVICES SHORT_TABLE, "ReduceScatter.log",
                   "mpi op=reduce_scatter bytes=32 ranks=2 # nccl: 2e-06 s, 1.6e+07 B/s\n");
    assert_imports("+ srun ./broadcast_perf -b 64\n" SHORT_TABLE, "all_reduce.log",
                   "mpi op=bcast bytes=64 # nccl: 2e-06 s, 3.2e+07 B/s\n");
    assert_imports_with(SHORT_TABLE, "op", "reduce",
                        "mpi op=reduce bytes=64 # nccl: 2e-06 s, 3.2e+07 B/s\n");
    assert_imports(SHORT_TABLE, "reduce_or_gather",
                   "reduce_or_gather: this version of nccl-tests does not print its collective: "
                   "add it, as in op=allreduce");
}

TEST(a_shortened_list_of_devices_does_not_count_the_ranks)
{
    const char *const logs[] = {"# nThread 1\n# Rank 0 .. Rank 7 on a GPU\n" SHORT_TABLE,
                                "# nThread 1\n# Rank 0-7 on a GPU\n" SHORT_TABLE,
                                "# nThread 1\n" TWO_DEVICES "# ...\n" SHORT_TABLE,
                                "# nThread 1\n" TWO_DEVICES
                                "# Rank 7 Pid 9 on b device 0\n" SHORT_TABLE};
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        assert_imports(logs[i], "reduce", "mpi op=reduce bytes=64 # nccl: 2e-06 s, 3.2e+07 B/s\n");
    assert_imports("# nThread 1\n# Rank 0 Group 0 on a\n# Rank 1 Group 1 on a\n"
                   "# Rank 2 Group 0 on b\n# Rank 3 Group 1 on b\n" SHORT_TABLE,
                   "reduce", "mpi op=reduce bytes=64 ranks=2 # nccl: 2e-06 s, 3.2e+07 B/s\n");
}

#define GPU_TABLE                                                                                  \
    "# OSU MPI-CUDA Bi-Directional Bandwidth Test v7.5\n# Size Bandwidth (MB/s)\n8 16.00\n"

TEST(osu_buffers_come_from_the_command_if_the_table_omits_them)
{
    assert_imports("$ srun osu_bibw H D\n" GPU_TABLE "$ srun osu_bibw D D\n" GPU_TABLE, "a.txt",
                   "mpi op=bidirectional bytes=8 ranks=2 # osu cuda H-to-D: 1e-06 s, 8e+06 B/s\n"
                   "mpi op=bidirectional bytes=8 ranks=2 # osu cuda: 1e-06 s, 8e+06 B/s\n");
}

TEST(jobs_that_print_together_do_not_add_up_to_one)
{
    assert_imports("# nThread 1\n# nThread 1\n" TWO_DEVICES TWO_DEVICES SHORT_TABLE, "reduce",
                   "mpi op=reduce bytes=64 ranks=2 # nccl: 2e-06 s, 3.2e+07 B/s\n");
    assert_imports("# nThread 1\n" TWO_DEVICES "# Rank 0 Pid 9 on b device 0\n" SHORT_TABLE,
                   "reduce", "reduce: it mixes the lines of jobs of different sizes");
    assert_imports(
        "a: # OSU MPI Reduce Latency Test\nb: # OSU MPI Gather Latency Test\n"
        "a: # Size Avg Latency(us)\nb: # Size Avg Latency(us)\na: 8 1.00\nb: 8 2.00\nc: 8 4.00\n",
        "a.txt",
        "mpi op=reduce bytes=8 # osu: 1e-06 s, 8e+06 B/s\nmpi op=gather bytes=8 # osu: 2e-06 s, "
        "4e+06 B/s\n1 left out from line 7\n");
}

TEST(other_output_is_no_row_and_a_cut_row_is_no_figure)
{
    assert_imports(LATENCY "8 2.00\n8 nodes\n8\n4711\n64 128\n16 4.00\n32 1", "a.txt",
                   "mpi op=allreduce bytes=8 # osu: 2e-06 s, 4e+06 B/s\nmpi op=allreduce bytes=16 "
                   "# osu: 4e-06 s, 4e+06 B/s\n"
                   "mpi op=allreduce bytes=32 # osu: failed\n1 left out from line 7\n");
    assert_imports(LATENCY "8 2.00\n16 4\n", "a.txt",
                   "mpi op=allreduce bytes=8 # osu: 2e-06 s, 4e+06 B/s\nmpi op=allreduce bytes=16 "
                   "# osu: failed\n");
    assert_imports(LATENCY "8 2.00", "a.txt",
                   "mpi op=allreduce bytes=8 # osu: 2e-06 s, 4e+06 B/s\n");
    assert_imports(
        "# OSU MPI Non-blocking Barrier Latency Test v5.8\n\n Overall(us) Compute(us) Pure "
        "Comm.(us) Overlap(%)\n9.00 5.00 4.00 11.11\n1.00 2.00 3.00 4.00\n",
        "a.txt",
        "mpi op=barrier mode=nonblocking # osu: 4e-06 s, 250000 calls/s\n1 left out from line 5\n");
}

TEST(no_beginning_of_a_file_gives_a_figure_that_the_whole_lacks)
{
    const char *const samples[] = {OSU, IMB, NCCL};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        char *const whole = imported(samples[i], "a.txt");
        for (size_t length = 0; length < strlen(samples[i]); length++) {
            char *const start = strndup(samples[i], length);
            char *const lines = imported(start, "a.txt");
            for (char *rest = lines, *line = NULL; (line = strsep(&rest, "\n")) != NULL;) {
                if (strstr(line, " s, ") != NULL && strstr(whole, line) == NULL)
                    fail_msg("the first %zu bytes give %s", length, line);
            }
            free(lines);
            free(start);
        }
        free(whole);
    }
}

#define IMB_TABLE                                                                                  \
    "# Benchmarking Reduce_scatter\n# #processes = 4\n #bytes #repetitions t_max[usec]\n64 1000 "  \
    "2.00\n"

TEST(a_size_for_all_ranks_is_divided_or_kept_apart_from_ours)
{
    const char *const osu =
        "# OSU MPI Reduce_scatter Latency Test\n# Size Avg Latency(us)\n4 1.00\n64 2.00\n";
    assert_imports_with(osu, "ranks", "8",
                        "mpi-other bytes=4 op=reduce_scatter ranks=8 # osu: 1e-06 s, 4e+06 "
                        "B/s\nmpi op=reduce_scatter bytes=8 ranks=8 # osu: 2e-06 s, 4e+06 B/s\n");
    assert_imports(SHORT_TABLE, "all_gather",
                   "mpi-other bytes=64 op=allgather # nccl: 2e-06 s, 3.2e+07 B/s\n");
    assert_imports("# Intel (R) MPI Benchmarks 2018, MPI-1 part\n" IMB_TABLE, "a.txt",
                   "mpi op=reduce_scatter bytes=16 ranks=4 # imb: 2e-06 s, 8e+06 B/s\n");
    assert_imports("# Intel(R) MPI Benchmarks 2021.3, MPI-1 part\n# Date      : Mon Mar  2 "
                   "10:00:00 2026\n" IMB_TABLE,
                   "2020-01-01.txt",
                   "mpi op=reduce_scatter bytes=64 ranks=4 # imb: 2e-06 s, 3.2e+07 B/s\ndated "
                   "2026-03-02T09:00:00Z\n");
    assert_imports_with(LATENCY "8 2.00\n", "rank", "8",
                        "a.txt:3: mpi rank=8: the benchmark has no such key");
}

TEST(csv_units_take_effect_or_are_refused)
{
    static const char *const UNITS[][2] = {
        {"GiB/s", "2.14748e+09 B/s"}, {"Gbit/s", "2.5e+08 B/s"},
        {"Gbps", "2.5e+08 B/s"},      {"MB/min", "33333.3 B/s"},
        {"KB/s", "2000 B/s"},         {"MBytes/sec", "2e+06 B/s"},
        {"GFLOPS", "2e+09 flop/s"},   {"steps per ms", "2000 steps/s"},
        {"Gb/s", "bits or bytes"},    {"s/step", "no unit of a rate"},
        {"ms", "no unit of a rate"}};
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        char text[64];
        snprintf(text, sizeof text, "bytes,rate,unit\n1M,2,%s\n", UNITS[i][0]);
        char *const lines = imported(text, "a.csv");
        if (strstr(lines, UNITS[i][1]) == NULL)
            fail_msg("%s gives %s", UNITS[i][0], lines);
        free(lines);
    }
    assert_imports("seconds,unit\n12,ms\n", "a.csv",
                   "a.csv:2: the unit is 'ms', but the column `seconds` must hold seconds");
    assert_imports(
        "seconds,rate,amount,unit\n1,2,2e9,GB/s\n", "a.csv",
        "a.csv:2: its rate is not its amount divided by its seconds: `unit` applies to both");
    assert_imports("rate,unit\n1,B/s\n1,flop/s\n", "a.csv",
                   "a.csv:3 has the same keys as a.csv:2, but another unit: add a column that "
                   "tells them apart");
}

TEST(csv_rows_are_neither_lost_nor_misread)
{
    assert_imports("n;seconds\n1;1.250\n2;980,5\n", "a.csv",
                   "a.csv:2: seconds has a point, and line 3 a decimal comma: write no separator "
                   "of thousands");
    assert_imports("n;seconds\n1;1.250\n2;980\n", "a.csv",
                   "a.csv:2: the point in seconds could part thousands: leave it out, or write a "
                   "decimal comma");
    assert_imports("n;seconds\n1;1.250\n", "a.csv", "csv n=1 # csv: 1.25 s, 0.8 runs/s\n");
    assert_imports("run,seconds\n#1,2\n# 2,4\n# a note\n", "a.csv",
                   "csv # csv: 2 s, 0.5 runs/s\n1 left out from line 3\n");
    assert_imports("benchmark,seconds\nα,1\nβ,2\n", "a.csv",
                   "a.csv:3: the benchmarks 'α' and 'β' would both be called __: use short names "
                   "of ASCII letters and digits");
    assert_imports("# n,seconds\n1,2\n", "a.csv", "csv n=1 # csv: 2 s, 0.5 runs/s\n");
    assert_imports("z,date,a,seconds\n1,2026-03-14,2,2\n", "a.csv",
                   "csv a=2 z=1 # csv: 2 s, 0.5 runs/s\ndated 2026-03-14T00:00:00Z\n");
}

TEST(dates_are_read_as_people_write_them)
{
    static const char *const DAYS[] = {"2026-03-14",    "2026/3/14",      "20260314",
                                       "14.03.2026",    "14/03/2026",     "3/14/2026",
                                       "14 March 2026", "march 14, 2026", "14-Mar-2026"};
    static const char *const TIMES[] = {"2026-03-14T17:30:00Z",
                                        "2026-03-14 18:30",
                                        "2026-03-14 6:30 PM",
                                        "2026-03-14T19:30:00.25+02:00",
                                        "Sat Mar 14 18:30:00 CET 2026",
                                        "Sat Mar 14 17:30:00 UTC 2026",
                                        "Sat Mar 14 12:30:00 2026 -0500",
                                        "Sat, 14 Mar 2026 17:30:00 +0000",
                                        "@1773509400"};
    static const char *const WRONG[] = {
        "03/04/2026",           "2026-02-30", "14.03.26", "2026-03-14 25:00",
        "2026-03-14 10:00 PST", "March",      "2026",     ""};
    struct arena arena = {0};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(DAYS); i++)
        assert_string_equal(text_or_empty(date_parse(&arena, DAYS[i], &error)),
                            "2026-03-14T00:00:00Z");
    for (size_t i = 0; i < COUNT_OF(TIMES); i++)
        assert_string_equal(text_or_empty(date_parse(&arena, TIMES[i], &error)),
                            "2026-03-14T17:30:00Z");
    for (size_t i = 0; i < COUNT_OF(WRONG); i++)
        assert_null(date_parse(&arena, WRONG[i], &error));
    assert_string_equal(date_in_name(&arena, "osu_2026_03_14.txt"), "2026-03-14T00:00:00Z");
    assert_string_equal(date_in_name(&arena, "20260314-183000.log"), "2026-03-14T17:30:00Z");
    assert_null(date_in_name(&arena, "slurm-20260314.out"));
    arena_release(&arena);
}

TEST(line_endings_labels_and_spaces_change_nothing)
{
    const char *const samples[] = {OSU, IMB, NCCL};
    const char *const labels[] = {"",
                                  " 0: ",
                                  "[0] ",
                                  "[1,0]<stdout>:",
                                  "[job-a-7@1,0]<stdout>: ",
                                  "node7: ",
                                  "\033[32m",
                                  "> ",
                                  "2026-03-14T17:30:00.1234567Z ",
                                  "[2026-03-14 17:30:00] 0: ",
                                  "2026-03-14 17:30:00 ",
                                  "Sat Mar 14 18:30:00 2026[1,0]<stdout>:"};
    const char *const endings[] = {"\n", "\r\n", " \n\n", "\n\t"};
    uint64_t seed = 18;
    for (size_t round = 0; round < 3 * COUNT_OF(labels); round++) {
        const char *const clean = samples[round % 3];
        char *messy = NULL;
        size_t bytes = 0;
        FILE *const out = open_memstream(&messy, &bytes);
        fprintf(out, "\xEF\xBB\xBF%s", labels[round / 3]);
        for (const char *letter = clean; *letter != '\0'; letter++) {
            if (*letter == '\n')
                fprintf(out, "%s%s", endings[random_below(&seed, COUNT_OF(endings))],
                        labels[round / 3]);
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
    setenv("TZ", "CET-1", 1);
    return RUN_TESTS(
        CASE(osu_tables_give_our_times_and_rates),
        CASE(imb_tables_give_the_slowest_rank_and_keep_failed_rows),
        CASE(unlike_imb_tables_with_one_title_are_different_cases),
        CASE(nccl_rows_give_two_cases_with_the_bytes_of_one_rank),
        CASE(csv_columns_are_keys_or_measurements), CASE(nccl_values_stay_under_their_headings),
        CASE(an_old_nccl_table_takes_its_collective_from_the_user_the_log_or_the_name),
        CASE(a_shortened_list_of_devices_does_not_count_the_ranks),
        CASE(osu_buffers_come_from_the_command_if_the_table_omits_them),
        CASE(jobs_that_print_together_do_not_add_up_to_one),
        CASE(other_output_is_no_row_and_a_cut_row_is_no_figure),
        CASE(no_beginning_of_a_file_gives_a_figure_that_the_whole_lacks),
        CASE(a_size_for_all_ranks_is_divided_or_kept_apart_from_ours),
        CASE(csv_units_take_effect_or_are_refused), CASE(csv_rows_are_neither_lost_nor_misread),
        CASE(dates_are_read_as_people_write_them),
        CASE(line_endings_labels_and_spaces_change_nothing));
}
