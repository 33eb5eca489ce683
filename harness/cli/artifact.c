/* `headroom export --format artifact` */
#include "harness/cli/commands.h"

#include "common/json_file.h"
#include "harness/launch/batch/order.h"
#include "harness/output/derived.h"
#include "harness/output/export/export.h"
#include "harness/records/rerun.h"
#include "harness/user/kept_files.h"
#include "harness/user/source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char RERUN[] =
    "#!/bin/sh\n"
    "# Measures the same cases again, and compares each one's share of its peak with the stored "
    "run.\n"
    "# Arguments go to `headroom run`. Exit status: 0 no case is slower, 1 one is, 3 undecided.\n"
    "set -e\n"
    "cd \"$(dirname \"$0\")\"\n"
    "\"${HEADROOM:-headroom}\" run cases.suite --resume --out rerun \"$@\" || [ $? -eq 1 ]\n"
    "\"${HEADROOM:-headroom}\" plot run rerun --out overlay || true\n"
    "exec \"${HEADROOM:-headroom}\" compare run rerun --metric percent_of_peak\n";

/* Loading the summary has checked every line. A last line that was cut short is left out. */
static bool copy_samples(const struct export *export, const char *folder, struct error *error)
{
    const char *const path = arena_format(export->arena, "%s/samples.jsonl", export->folder);
    FILE *const in = fopen(path, "re");
    struct draft draft;
    const bool opened = (in != NULL || FAIL_ERRNO(error, "cannot read %s", path)) &&
                        draft_open(&draft, folder, "samples.jsonl", error);
    char *line = NULL;
    for (size_t room = 0; opened && getline(&line, &room, in) > 0;) {
        json_t *const record = json_loads(line, 0, NULL);
        if (record != NULL && export->aliases != NULL)
            anonymous_record(export->aliases, record);
        if (record != NULL &&
            json_dumpf(record, draft.out, JSON_COMPACT | JSON_REAL_PRECISION(12)) == 0)
            fputc('\n', draft.out);
        json_decref(record);
    }
    free(line);
    if (in != NULL)
        fclose(in);
    return opened && draft_commit(&draft, error);
}

static double expected_seconds(const struct summary *summary)
{
    double estimate = 0;
    FOR_EACH_POINTER (const struct entry, entry, summary->entries)
        estimate += estimate_seconds(&entry->spec.params);
    return rerun_seconds(&summary->run) != 0 ? rerun_seconds(&summary->run) : estimate;
}

static void print_suite(FILE *out, const struct export *export)
{
    rerun_print_suite(out, export->catalog, export->summary->entries);
}

static void print_rerun(FILE *out, const struct export *export)
{
    (void)export;
    fputs(RERUN, out);
    fchmod(fileno(out), 0755);
}

static void print_job(FILE *out, const struct export *export)
{
    fputs("#!/bin/bash\n", out);
    slurm_scheduler.print_directives(
        out, &(struct job){run_node_count(&export->summary->run),
                           .seconds = 600 + 3 * (long)expected_seconds(export->summary),
                           .exclusive = true});
    fputs("\nexec ./rerun.sh\n", out);
}

/* The job script names the account and paths, so an anonymous artifact leaves it out. */
static bool copy_job(const struct export *export, const char *folder, struct error *error)
{
    const char *const path = arena_format(export->arena, "%s/job.sh", export->folder);
    char *const text = export->aliases == NULL ? text_read_file(path, error) : NULL;
    struct draft draft;
    const bool good = text == NULL || (draft_open(&draft, folder, "job.sh", error) &&
                                       (fputs(text, draft.out), draft_commit(&draft, error)));
    free(text);
    return good;
}

/* An anonymous export has taken them off the entries. One that was deleted since is named. */
static bool copy_kept_files(const struct export *export, const char *folder, struct error *error)
{
    FOR_EACH_POINTER (const struct entry, entry, export->summary->entries) {
        FOR_EACH_POINTER (const char, path, entry->kept) {
            if (access(arena_format(export->arena, "%s/%s", export->folder, path), F_OK) != 0)
                complain(0, "left out, as it is gone: %s", path);
            else if (!kept_file_copy(export->folder, folder, path, error))
                return false;
        }
    }
    return true;
}

/* A user's kernels and programs are not bundled, so the reader has to be told of them. */
static void print_own_code(FILE *out, const struct export *export)
{
    struct named_texts checksums = {0};
    FOR_EACH_POINTER (const struct entry, entry, export->summary->entries) {
        if (entry->spec.params.source == NULL)
            continue;
        FOR_EACH (const struct named_text, file, entry->spec.params.source->checksums)
            named_text_set(export->arena, &checksums, file->name, file->text);
    }
    if (checksums.count == 0)
        return;
    fputs("## The authors' own code\n\nThe run measured these files, given with their SHA-256. "
          "They are not in this bundle.\nPut them beside `cases.suite` before you run it.\n\n",
          out);
    FOR_EACH (const struct named_text, file, checksums)
        fprintf(out, "    %s  %s\n", text_or_empty(file->text), basename(file->name));
    fputc('\n', out);
}

static void print_readme(FILE *out, const struct export *export, struct drawn_figures figures)
{
    const struct run *const run = &export->summary->run;
    const struct build *const build = &run->build;
    fprintf(out,
            "# Artifact\n\n## What it was made with\n\n    headroom %s, commit %s%s\n    %d "
            "node(s) of %d cores: %s\n    %s; %s %s\n    %s\n\n",
            text_or_empty(build->version),
            *text_or_empty(build->commit) ? build->commit : "unknown",
            build->modified ? " (modified)" : "", run_node_count(run), run_topology(run).cores,
            text_or_empty(run_topology(run).cpu), text_or_empty(run->mpi_library),
            text_or_empty(build->compiler), text_or_empty(build->flags),
            rerun_command(export->arena, run));
    print_own_code(out, export);
    fprintf(out,
            "## Running it again\n\nExpected run time: about %.0f min (%s).\n\n"
            "    ./rerun.sh       # with headroom in PATH, or its path in HEADROOM\n"
            "    sbatch job.sh    # the same under Slurm\n\n"
            "Both run `cases.suite` into `rerun/`, draw it over the stored run in `overlay/`, and "
            "compare the two.\n"
            "With few launches the comparison shows each change, but stays undecided.\n\n"
            "## Figures\n\n`run/` has the records and `report.html`. `headroom plot run` makes "
            "every figure from the\n"
            "records. In `run/figures`, gnuplot alone redraws each from its data:\n\n",
            ceil(expected_seconds(export->summary) / 60),
            rerun_seconds(run) > 0 ? "as the stored run took" : "estimated");
    FOR_EACH (const struct figure_texts, figure, figures)
        fprintf(out, "    gnuplot %s.gp    # %s\n", figure->name, figure->heading);
}

static bool write_part(const struct export *export, const char *name,
                       void (*print)(FILE *, const struct export *), struct error *error)
{
    struct draft draft;
    if (!draft_open(&draft, export->out, name, error))
        return false;
    print(draft.out, export);
    return draft_commit(&draft, error);
}

/* The README lists the figures, so they are drawn first. */
static bool write_figures_and_readme(const struct export *export, const char *folder,
                                     struct error *error)
{
    struct drawn_figures figures = {0};
    const struct plot_context plot = {
        .arena = export->arena, .catalog = export->catalog, .folder = folder, .drawn = &figures};
    struct draft draft;
    if (!derived_write_figures(plot, export->summary, error) ||
        !draft_open(&draft, export->out, "README.md", error))
        return false;
    print_readme(draft.out, export, figures);
    return draft_commit(&draft, error);
}

bool export_artifact(const struct export *export, struct error *error)
{
    struct stat status;
    const char *const folder = arena_format(export->arena, "%s/run", export->out);
    const struct run run = summary_run(export->arena, export->summary);
    if (run.imported.count > 0)
        return FAIL(error, "an imported run cannot be repeated, so it makes no artifact");
    if (stat(folder, &status) == 0)
        return FAIL(error, "%s already holds an artifact: name another with --out", export->out);
    const bool good = folder_make(folder, error) &&
                      json_file_write(folder, "run.json", &RUN_CODEC, &run, error) &&
                      copy_samples(export, folder, error) && copy_job(export, folder, error) &&
                      copy_kept_files(export, folder, error) &&
                      write_part(export, "cases.suite", print_suite, error) &&
                      write_part(export, "rerun.sh", print_rerun, error) &&
                      write_part(export, "job.sh", print_job, error) &&
                      derived_write_tables(export->summary, folder, error) &&
                      write_figures_and_readme(export, folder, error);
    if (good)
        puts(export->out);
    return good;
}
