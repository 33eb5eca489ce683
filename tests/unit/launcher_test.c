#include "tests/unit/unit.h"

#include "common/files.h"
#include "common/text.h"
#include "harness/api/channel.h"
#include "harness/launch/launcher.h"

static void assert_hosts(const char *file, int slots_per_line, const char *expected)
{
    struct arena arena = {0};
    struct error error = {""};
    struct hosts hosts;
    const bool good =
        hosts_parse(&arena, arena_text(&arena, file), "hosts", slots_per_line, &hosts, &error);
    struct texts found = {0};
    FOR_EACH (const struct host, host, hosts)
        texts_add(&arena, &found, "'%s':%d", host->name, (int)host->slots);
    if (*expected == '{')
        assert_string_equal(good ? arena_format(&arena, "{%s}", texts_join(&arena, found, ","))
                                 : error.text,
                            expected);
    else
        assert_contains(error.text, expected);
    arena_release(&arena);
}

TEST(host_files_of_each_launcher_are_read)
{
    assert_hosts("Node1:4\r\nnode2 slots=2 # spare\n\nnode3\nNODE3\n", 0,
                 "{'Node1':4,'node2':2,'node3':2}");
    assert_hosts("a max_slots=1\nb slots=4 max-slots=2\nc slots=0\nd : 3\nGPU-A01", 0,
                 "{'a':1,'b':2,'d':3,'GPU-A01':0}");
    assert_hosts("a:2 ifhn=a-ib binding=user:0,1\nme@b slots=3", 0, "{'a':2,'b':3}");
    assert_hosts("fd00::1\n[fd00::2]:4\nfd00::3 slots=2", 0,
                 "{'fd00::1':0,'fd00::2':4,'fd00::3':2}");
    assert_hosts("n[08-10,7]:2\nr[1-2]x[1-2],gpu", 0,
                 "{'n08':2,'n09':2,'n10':2,'n7':2,'r1x1':0,'r1x2':0,'r2x1':0,'r2x2':0,'gpu':0}");
    assert_hosts("a\nb\nb\n", 1, "{'a':1,'b':2}");
}

TEST(a_bad_host_file_is_refused_with_its_line)
{
    assert_hosts("a\n-oProxyCommand\n", 0, "hosts:2:");
    assert_hosts("-oProxyCommand=x@a", 0, "not a valid user");
    assert_hosts("a b", 0, "unexpected 'b'");
    assert_hosts("a:2 slots=3", 0, "twice");
    assert_hosts("n[4-1]", 0, "like node[01-04,07]");
    assert_hosts("n[1-4", 0, "not closed");
    assert_hosts("n[0-999999][0-999999]", 0, "more than 262144 hosts");
    assert_hosts("a slots=0", 0, "names no host");
}

TEST(any_text_gives_plain_host_names_or_a_complaint)
{
    static const char *const PIECES[] = {"a", "B",  "1", "03", "[",  "]",      "-",     ",",
                                         ":", "::", "@", " ",  "\n", "slots=", "ifhn=", "$"};
    uint64_t seed = 3;
    for (int round = 0; round < 3000; round++) {
        char text[96] = "";
        for (int64_t left = random_below(&seed, 12); left >= 0; left--)
            snprintf(strchr(text, '\0'), 8, "%s", PIECES[random_below(&seed, COUNT_OF(PIECES))]);
        struct error error = {""};
        struct arena arena = {0};
        struct hosts hosts;
        hosts_parse(&arena, text, "hosts", 0, &hosts, &error);
        assert_true(hosts.count > 0 || strncmp(error.text, "hosts", 5) == 0);
        FOR_EACH (const struct host, host, hosts)
            assert_true(*host->name != '-' && *host->name != '\0' &&
                        strpbrk(host->name, " $[]@,") == NULL);
        arena_release(&arena);
    }
}

/* Returns the command and settings for a job of `ranks` on the nodes, then a line break and its
 * file of hosts.
 */
static const char *start_with(struct arena *arena, const char *version, const char *nodes,
                              int ranks)
{
    struct error error;
    const char *const folder = arena_adopt(arena, folder_make_scratch(P_tmpdir, &error));
    const char *const mpiexec = strchr(version, '{') != NULL || strcmp(version, "srun") == 0
                                    ? version
                                    : arena_format(arena, "sh -c 'echo \"%s\"'", version);
    setenv("MPIEXEC", mpiexec, 1);
    setenv("SLURM_JOB_NODELIST", nodes, 1);
    struct launcher launcher;
    assert_true(launcher_open(arena, &launcher, NULL, NULL, &error));
    const struct shape shape = {
        .jobs = 1, .ranks = {ranks}, .threads = 1, .nodes = launcher.site.nodes};
    const struct job_start start = {.launcher = &launcher, .shape = &shape, .folder = folder};
    struct command_line command;
    const bool good = launcher_command(arena, &start, &command, &error) &&
                      launcher_write_hosts(arena, &start, &error);
    const char *const path = arena_format(arena, "%s/hosts-0", folder);
    struct texts words = {0};
    for (char **word = command.words; *word != NULL; word++) {
        assert_in_range(strlen(*word), 1, 4096);
        APPEND(arena, &words, strcmp(*word, path) == 0 ? "FILE" : *word);
    }
    for (char **setting = command.settings; *setting != NULL; setting++)
        APPEND(arena, &words, *setting);
    const char *const file = good ? arena_adopt(arena, text_read_file(path, &error)) : NULL;
    texts_add(arena, &words, "\n%s", file != NULL ? file : error.text);
    folder_remove_scratch(folder);
    return texts_join(arena, words, " ");
}

static void assert_start(const char *version, const char *nodes, int ranks, const char *words,
                         const char *file)
{
    struct arena arena = {0};
    const char *const text = start_with(&arena, version, nodes, ranks);
    assert_contains(text, words);
    assert_contains(text, file);
    arena_release(&arena);
}

TEST(each_launcher_gets_its_own_grammar)
{
    assert_start("HYDRA build details:", "A\nme@b ifhn=b-ib", 4, " -f FILE -n 4 ",
                 "\nA:2\nb:2 user=me ifhn=b-ib\n");
    assert_start("Intel(R) MPI Library for Linux* OS", "a,b", 3, " -machinefile FILE -n 3 ",
                 "\na:1\nb:2\n");
    assert_start("mpiexec (OpenRTE) 4.1.4", "a\nme@b", 4, " --hostfile FILE -n 4 ",
                 "\na slots=2\nme@b slots=2\n");
    assert_start("mpiexec (Open MPI) 5.0.8", "a,b", 4, " --hostfile FILE -n 4 ",
                 "\na slots=2\nb slots=2\n");
    assert_start("mpiexec (Open MPI) 5.0.8", "a,b", 4, "mapping_policy=slot:oversubscribe ", "");
    assert_start("mpiexec version 1.8.0", "a,b", 4,
                 " --hostfile FILE --ppn 2 --cpu-bind none -n 4 ", "\na\nb\n");
    assert_start("mpiexec version 1.8.0", "a,b,c", 4, "", "PALS cannot spread 4 ranks");
    assert_start("srun", "a,b", 4,
                 "--nodelist FILE --distribution=block --nodes=2 --ntasks-per-node=2 -n 4 ",
                 "\na\nb\n");
    assert_start("srun", "a,b", 3, "--nodelist FILE --distribution=arbitrary -n 3 ",
                 "\na*1\nb*2\n");
    assert_start("srun", "a,b", 4, " SLURM_CPUS_PER_TASK SRUN_CPUS_PER_TASK SLURM_TRES_PER_TASK ",
                 "");
    assert_start("a wrapper", "a,b", 4, " -host a:2,b:2 -n 4 ", "");
    assert_start("flux run -n {ranks} -N{nodes} --requires=host:{hosts} ${kept}", "a,b", 6,
                 "-0 -n 6 -N2 --requires=host:a,b ${kept} /", "flux run --job-name=headroom-");
}

TEST(no_argument_grows_with_131072_ranks)
{
    static const char *const VERSIONS[] = {"HYDRA build details:", "Intel(R) MPI", "(Open MPI)",
                                           "mpiexec version 1", "srun"};
    for (size_t i = 0; i < COUNT_OF(VERSIONS); i++)
        assert_start(VERSIONS[i], "nid[000001-001024]", 131072, " -n 131072 ", "\nnid001024");
    assert_start("srun", "nid[000001-001024]", 131071, " -n 131071 ", "\nnid001024*128\n");
}

TEST(a_report_of_20_megabytes_arrives_whole_and_a_damaged_one_fails)
{
    struct error error;
    char *const folder = folder_make_scratch(P_tmpdir, &error);
    struct report_channel channel = {.folder = folder};
    char *const text = memset(allocate(20000001, 1), 'x', 20000000);
    struct arena arena = {0};
    struct report *report = NULL;
    assert_true(channel_create(&channel, &error));
    channel_send(&channel, &(struct report){.placed = &(struct placed){.mpi_library = text}});
    assert_true(channel_receive(&channel, &arena, &report, &error));
    assert_int_equal(strlen(report->placed->mpi_library), 20000000);

    channel_send(&channel, &(struct report){.started_ranks = 100});
    char *const path = text_format("%s/reports-0", folder);
    FILE *const file = fopen(path, "r+");
    fseek(file, channel.bytes_read + 34, SEEK_SET); /* the 1 of 100 */
    fputc('\0', file);                              /* not yet written, as NFS can show it */
    fflush(file);
    assert_true(channel_receive(&channel, &arena, &report, &error));
    assert_null(report);
    fseek(file, -1, SEEK_CUR);
    fputc('9', file); /* still good JSON */
    fclose(file);
    assert_false(channel_receive(&channel, &arena, &report, &error));
    folder_remove_scratch(folder);
    arena_release(&arena);
    free(path), free(text), free(folder);
}

int main(void)
{
    return RUN_TESTS(
        CASE(host_files_of_each_launcher_are_read), CASE(a_bad_host_file_is_refused_with_its_line),
        CASE(any_text_gives_plain_host_names_or_a_complaint),
        CASE(each_launcher_gets_its_own_grammar), CASE(no_argument_grows_with_131072_ranks),
        CASE(a_report_of_20_megabytes_arrives_whole_and_a_damaged_one_fails));
}
