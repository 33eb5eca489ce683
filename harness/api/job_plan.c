#include "harness/api/job_plan.h"

#include "common/numbers.h"

int plan_job_count(const struct job_plan *plan)
{
    int count = 1;
    while (count < MAX_JOBS && plan->jobs[count].name != NULL)
        count++;
    return count;
}

int shape_commands(const struct shape *shape)
{
    return shape->one_world ? 1 : shape->jobs;
}

int shape_members(const struct shape *shape)
{
    int members = 0;
    for (int job = 0; job < shape->jobs; job++)
        members += shape->ranks[job];
    return members;
}

int shape_ranks_of_command(const struct shape *shape, int command)
{
    return shape->one_world ? shape_members(shape) : shape->ranks[command];
}

int shape_ranks_on_host(const struct shape *shape, int command, int host)
{
    if (shape->jobs == 1)
        return (int)part_size(shape->ranks[0], shape->nodes, host);
    int ranks = 0;
    for (int job = 0; job < shape->jobs; job++) {
        if ((shape->one_world || job == command) && shape->host_of_job[job] == host)
            ranks += shape->ranks[job];
    }
    return ranks;
}
