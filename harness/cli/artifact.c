#include "harness/cli/artifact.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/launch/batch/script.h"
#include "harness/output/derived.h"
#include "harness/output/export/anonymous.h"
#include "harness/records/rerun.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
    char *const path = text_format("%s/samples.jsonl", export->folder);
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
    free(path);
    if (in != NULL)
        fclose(in);
    return opened && draft_commit(&draft, error);
}

static double expected_seconds(const struct summary *summary)
{
    double seconds = rerun_seconds(summary->run);
    for (size_t i = 0; rerun_seconds(summary->run) == 0 && i < json_array_size(summary->cases); i++)
        seconds += estimate_seconds(entry_get(json_array_get(summary->cases, i), "params"));
    return seconds;
}

static int nodes_of(const json_t *run)
{
    return (int)larger(1, (int64_t)json_array_size(entry_get(run, "hosts")));
}

static void print_suite(FILE *out, const struct export *export)
{
    rerun_print_suite(out, export->catalog, export->summary->cases);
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
        out, &(struct job){nodes_of(export->summary->run),
                           .seconds = 600 + 3 * (long)expected_seconds(export->summary),
                           .exclusive = true});
    fputs("\nexec ./rerun.sh\n", out);
}

/* The job script names the account and paths, so an anonymous artifact leaves it out. */
static bool copy_job(const struct export *export, const char *folder, struct error *error)
{
    char *const path = text_format("%s/job.sh", export->folder);
    char *const text = export->aliases == NULL ? text_read_file(path, error) : NULL;
    struct draft draft;
    const bool good = text == NULL || (draft_open(&draft, folder, "job.sh", error) &&
                                       (fputs(text, draft.out), draft_commit(&draft, error)));
    free(text);
    free(path);
    return good;
}

/* A user's kernels and programs are not bundled, so the reader has to be told of them. */
static void print_own_code(FILE *out, const json_t *entries)
{
    json_t *const checksums = json_object();
    for (size_t i = 0; i < json_array_size(entries); i++)
        json_object_update(checksums,
                           entry_get(json_array_get(entries, i), "params.source.checksums"));
    if (json_object_size(checksums) > 0)
        fputs("## The authors' own code\n\nThe run measured these files, given with their SHA-256. "
              "They are not in this bundle.\nPut them beside `cases.suite` before you run it.\n\n",
              out);
    const char *path = NULL;
    const json_t *checksum = NULL;
    json_object_foreach (checksums, path, checksum)
        fprintf(out, "    %s  %s\n", json_is_string(checksum) ? json_string_value(checksum) : "",
                basename(path));
    fputs(json_object_size(checksums) > 0 ? "\n" : "", out);
    json_decref(checksums);
}

static void print_readme(FILE *out, const struct export *export)
{
    const json_t *const run = export->summary->run;
    char *const command = rerun_command(run);
    fprintf(out,
            "# Artifact\n\n## What it was made with\n\n    headroom %s, commit %s%s\n    %d "
            "node(s) of %.0f cores: %s\n"
            "    %s; %s %s\n    %s\n\n",
            entry_text(run, "build.version"),
            *entry_text(run, "build.commit") ? entry_text(run, "build.commit") : "unknown",
            json_is_true(entry_get(run, "build.modified")) ? " (modified)" : "", nodes_of(run),
            entry_number(run, "topology.cores"), entry_text(run, "topology.cpu"),
            entry_text(run, "mpi_library"), entry_text(run, "build.compiler"),
            entry_text(run, "build.flags"), command);
    free(command);
    print_own_code(out, export->summary->cases);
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

static bool write_readme(const struct export *export, const json_t *figures, struct error *error)
{
    struct draft draft;
    if (!draft_open(&draft, export->out, "README.md", error))
        return false;
    print_readme(draft.out, export);
    size_t index = 0;
    const json_t *figure = NULL;
    json_array_foreach (figures, index, figure)
        fprintf(draft.out, "    gnuplot %s.gp    # %s\n", entry_text(figure, "name"),
                entry_text(figure, "heading"));
    return draft_commit(&draft, error);
}

bool export_artifact(const struct export *export, struct error *error)
{
    struct stat status;
    char *const folder = text_format("%s/run", export->out);
    json_t *const figures = json_array();
    const bool good =
        (!entry_is_set(export->summary->run, "imported") ||
         FAIL(error, "an imported run cannot be repeated, so it makes no artifact")) &&
        (stat(folder, &status) != 0 ||
         FAIL(error, "%s already holds an artifact: name another with --out", export->out)) &&
        folder_make(folder, error) &&
        file_write_json(folder, "run.json", export->summary->run, error) &&
        copy_samples(export, folder, error) && copy_job(export, folder, error) &&
        write_part(export, "cases.suite", print_suite, error) &&
        write_part(export, "rerun.sh", print_rerun, error) &&
        write_part(export, "job.sh", print_job, error) &&
        derived_write_tables(export->summary, folder, error) &&
        derived_write_figures(
            (struct plot_context){.catalog = export->catalog, .folder = folder, .drawn = figures},
            export->summary, error) &&
        write_readme(export, figures, error);
    if (good)
        puts(export->out);
    json_decref(figures);
    free(folder);
    return good;
}
