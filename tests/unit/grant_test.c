#include "tests/unit/unit.h"

#include "harness/launch/grant.h"
#include "harness/launch/launcher.h"

#define TWO_THREADS "NodeName=a CoresPerSocket=2\n   State=MIXED ThreadsPerCore=2 TmpDisk=0\n"

static struct slurm_grant grant_of(const char *job)
{
    return slurm_grant_parse(job, TWO_THREADS, "");
}

TEST(slurm_grants_the_cores_and_gpus_of_its_smallest_node)
{
    struct slurm_grant grant = grant_of(
        "   JOB_GRES=gpu:7\n"
        "     Nodes=a CPU_IDs=0-3,8-11 Mem=1 "
        "GRES=nic:9(IDX:0),gpu:a100:2(IDX:0,2),gpu:v100:1(IDX:3)\n"
        "     Nodes=b CPU_IDs=0-1,4-7 Mem=1 GRES=gpu:4(IDX:0-3)\n   TresPerJob=gres:gpu:7\n");
    assert_int_equal(grant.cores, 3);
    assert_int_equal(grant.gpus, 3);
    assert_false(grant.shares_out_gpus);
    grant = grant_of("     Nodes=a CPU_IDs=0-207 Mem=0 GRES=\n   Comment= GRES=gpu:2\n");
    assert_int_equal(grant.cores, 104);
    assert_int_equal(grant.gpus, 0);
    assert_int_equal(grant_of(" CPU_IDs=0 GRES=gpumem:8(CNT:8),shard:2(2/8)\n").gpus, 0);
    assert_int_equal(slurm_grant_parse(" CPU_IDs=0-7 GRES=\n", "", "").cores, 0);
}

TEST(gpus_for_each_task_are_read_in_the_words_of_old_and_new_slurm)
{
    assert_int_equal(grant_of("   TresPerTask=gres:gpu:2\n").gpus_per_task, 2);
    assert_int_equal(grant_of("   TresPerTask=cpu=8,gres/gpu:a100=1\n").gpus_per_task, 1);
    assert_false(grant_of("   TresPerTask=cpu=8\n").shares_out_gpus);
    assert_true(grant_of("   NtasksPerTRES=2\n").shares_out_gpus);
    assert_true(
        grant_of("   TresBind=gres/gpu:per_task:1\n   TresPerTask=gres/gpu=1\n").shares_out_gpus);
    assert_false(grant_of("   TresBind=gpu:none\n   TresPerTask=gres:gpu:1\n").shares_out_gpus);
}

static void assert_step(struct slurm_grant grant, struct shape shape, const char *arguments,
                        const char *expected)
{
    struct arena arena = {0};
    struct error error;
    struct launcher launcher;
    setenv("MPIEXEC", "srun", 1);
    setenv("SLURM_JOB_NODELIST", "a,b", 1);
    unsetenv("SLURM_JOB_ID");
    assert_true(launcher_open(&arena, &launcher, NULL, arguments, &error));
    launcher.allocation.slurm = grant;
    struct command_line command;
    assert_true(launcher_command(
        &arena, &(struct job_start){.launcher = &launcher, .shape = &shape, .folder = ""}, &command,
        &error));
    struct texts words = {0};
    for (char **word = command.words + 1; strcmp(*word, "--overlap") != 0; word++)
        APPEND(&arena, &words, *word);
    assert_string_equal(texts_join(&arena, words, " "), expected);
    arena_release(&arena);
}

static struct shape job_of(int ranks, int nodes)
{
    return (struct shape){.jobs = 1, .ranks = {ranks}, .threads = 1, .nodes = nodes};
}

TEST(a_step_states_the_gpus_of_its_nodes_and_binds_them_as_the_job_did)
{
    const struct slurm_grant each = {.gpus = 4, .gpus_per_task = 2, .shares_out_gpus = true};
    assert_step((struct slurm_grant){0}, job_of(2, 1), NULL, "");
    assert_step((struct slurm_grant){.gpus = 4}, job_of(2, 1), NULL, "--gres=gpu:4");
    assert_step(each, job_of(2, 2), NULL, "--gres=gpu:4 --gpu-bind=per_task:2");
    assert_step(each, job_of(8, 2), NULL, "--gres=gpu:4 --gpu-bind=per_task:1");
    assert_step(each, job_of(9, 1), NULL, "--gres=gpu:4 --gpu-bind=single:3");
    assert_step(each, job_of(2, 1), "--gpu-bind=closest", "--gpu-bind=closest --gres=gpu:4");
    assert_step(each, job_of(2, 1), "--gpus-per-task=1", "--gpus-per-task=1");
    struct shape offloaded = job_of(2, 1);
    offloaded.near = NEAR_GPU;
    assert_step(each, offloaded, NULL, "--gres=gpu:4");
}

static struct slurm_grant site_with(const char *parameters)
{
    char config[200];
    snprintf(config, sizeof config, "A = 1\nSwitchParameters        = %s\nB = job_vni=user\n",
             parameters);
    return slurm_grant_parse("", "", config);
}

TEST(a_step_asks_only_for_the_vnis_that_it_needs_and_the_site_offers)
{
    const struct shape coupled = {
        .jobs = 2, .ranks = {1, 1}, .threads = 1, .nodes = 2, .host_of_job = {0, 1}};
    const struct slurm_grant both = site_with("vnis=1-9,single_node_vni=user,job_vni=USER");
    assert_step(both, coupled, NULL, "--network=single_node_vni,job_vni");
    assert_step(both, job_of(2, 1), NULL, "--network=single_node_vni");
    assert_step(both, job_of(2, 2), NULL, "");
    assert_step(both, coupled, "--network=no_vni", "--network=no_vni");
    assert_step(site_with("single_node_vni=none,job_vni=user"), coupled, NULL, "--network=job_vni");
    assert_step(site_with("single_node_vni,job_vni=all"), coupled, NULL, "");
    assert_step(site_with("(null)"), coupled, NULL, "");
    setenv("SLURM_NETWORK", "depth=4", 1);
    assert_step(both, job_of(2, 1), NULL, "--network=single_node_vni,depth=4");
    unsetenv("SLURM_NETWORK");
}

/* Returns the ranks on nodes of 104 cores. */
static int pbs_ranks(const char *node_file, const char *job, const char *node, const char *ncpus)
{
    struct arena arena = {0};
    struct allocation allocation = {.slots_are_processors = true};
    assert_true(hosts_parse(&arena, arena_text(&arena, node_file), "", 1, &allocation.hosts,
                            &(struct error){0}));
    pbs_grant_parse(&arena, job, node, ncpus, &allocation.hosts);
    const int ranks = allocation_ranks_per_node(&allocation, 104);
    arena_release(&arena);
    return ranks;
}

TEST(pbs_grants_its_ncpus_whatever_mpiprocs_is)
{
    const char *const once = "a.site.org\nb.site.org\n";
    assert_int_equal(pbs_ranks(once, "    exec_host = a/0*104+b/0*1\n\t04\n    x = 1\n", "", "1"),
                     104);
    assert_int_equal(pbs_ranks(once, "    exec_host = a/0*208+b/0*208\n", "", NULL), 104);
    assert_int_equal(pbs_ranks("a\na\nb\n", "    exec_host = a/0*4+a/1*4+b/0*16\n", "", "4"), 8);
    assert_int_equal(pbs_ranks(once, "    exec_host = a/3+b/0\n", "    state = free\n", "1"), 1);
    assert_int_equal(pbs_ranks(once, "", "", "52"), 52);
    assert_int_equal(pbs_ranks("a\na\na\n", "    exec_host = a/0-2\n", "", NULL), 3); /* Torque */
}

TEST(a_pbs_job_that_has_its_hosts_to_itself_gets_all_their_cores)
{
    const char *const shared =
        "    exec_host = a/0\n    Resource_List.place = scatter\n    queue = excl\n";
    assert_int_equal(pbs_ranks("a", shared, "", "1"), 1);
    assert_int_equal(pbs_ranks("a", shared, "a\n     state = job-exclusive\n", "1"), 104);
    assert_int_equal(pbs_ranks("a", "    Resource_List.place = scatter:excl\n", "", "1"), 104);
}

TEST(any_answer_gives_counts_within_bounds)
{
    static const char *const PIECES[] = {" CPU_IDs=",
                                         " GRES=",
                                         " TresPerTask=",
                                         "  exec_host = ",
                                         "gres",
                                         "gpu",
                                         "a",
                                         ":",
                                         "=",
                                         "(",
                                         ")",
                                         ",",
                                         "-",
                                         "*",
                                         "+",
                                         "/",
                                         "\n",
                                         "\t",
                                         "3",
                                         "99999999999999999999"};
    uint64_t seed = 5;
    for (int round = 0; round < 5000; round++) {
        struct arena arena = {0};
        const char *text = "";
        for (int64_t left = random_below(&seed, 14); left >= 0; left--)
            text =
                arena_format(&arena, "%s%s", text, PIECES[random_below(&seed, COUNT_OF(PIECES))]);
        const struct slurm_grant grant = grant_of(text);
        assert_in_range(grant.cores, 0, MAX_SLOTS);
        assert_in_range(grant.gpus, 0, MAX_SLOTS);
        assert_in_range(pbs_ranks("a\na\n", text, text, text), 2, 104);
        arena_release(&arena);
    }
}

int main(void)
{
    return RUN_TESTS(CASE(slurm_grants_the_cores_and_gpus_of_its_smallest_node),
                     CASE(gpus_for_each_task_are_read_in_the_words_of_old_and_new_slurm),
                     CASE(a_step_states_the_gpus_of_its_nodes_and_binds_them_as_the_job_did),
                     CASE(a_step_asks_only_for_the_vnis_that_it_needs_and_the_site_offers),
                     CASE(pbs_grants_its_ncpus_whatever_mpiprocs_is),
                     CASE(a_pbs_job_that_has_its_hosts_to_itself_gets_all_their_cores),
                     CASE(any_answer_gives_counts_within_bounds));
}
