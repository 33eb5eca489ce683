#include "harness/gate/sides.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/json_file.h"
#include "common/process.h"
#include "common/signals.h"
#include "common/status.h"
#include "harness/measure/baton.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>

/* A side needs `deadline` to start its ranks and to measure, and may try the start twice. Past that
 * and this margin, it has itself stopped working. */
#define DEADLINES_PER_TURN 3
#define TURN_MARGIN_SECONDS 5

static const char *const SIDE_NAMES[SIDES] = {"the other headroom", "this headroom"};

/* The number of words in a simple command; or 0 if it is none. */
static size_t count_words(const char *command)
{
    wordexp_t words;
    if (wordexp(command, &words, WRDE_NOCMD) != 0)
        return 0;
    const size_t count = words.we_wordc;
    wordfree(&words);
    return count;
}

static bool is_plain(struct arena *arena, const char *command)
{
    const char *const and = strstr(command, "&&");
    if (and == NULL)
        return count_words(command) == 1;
    return strncmp(command + strspn(command, " "), "cd ", 3) == 0 &&
           count_words(arena_format(arena, "%.*s", (int)(and-command), command)) == 2 &&
           count_words(and+2) == 1;
}

/* A headroom that was built in the working folder has its counterpart in the other one. */
static const char *program_in(struct arena *arena, const char *folder, const char *program)
{
    const char *const own = arena_adopt(arena, getcwd(NULL, 0));
    const char *const inside = own != NULL ? path_inside(own, program) : NULL;
    if (inside == NULL)
        return program;
    const char *const other = arena_format(arena, "%s/%s", folder, inside);
    return access(other, X_OK) == 0 ? other : program;
}

void sides_choose(struct sides *it, const char *program, const char *against)
{
    struct stat status;
    struct side *const base = &it->of[BASE];
    for (int side = BASE; side < SIDES; side++)
        it->of[side] = (struct side){"exec \"$0\" \"$@\"", .program = program};
    if (stat(against, &status) == 0 && S_ISDIR(status.st_mode))
        base->working_folder = arena_adopt(it->arena, realpath(against, NULL));
    if (base->working_folder != NULL)
        base->program = program_in(it->arena, base->working_folder, program);
    else
        base->script = arena_format(it->arena, "%s \"$@\"", against);
    it->is_plain = base->working_folder != NULL || is_plain(it->arena, against);
}

static struct texts words_for(struct arena *arena, const struct side *side, struct texts arguments)
{
    struct texts words = {0};
    texts_extend(arena, &words, TEXTS("sh", "-c", side->script, side->program));
    texts_extend(arena, &words, arguments);
    return words;
}

static double seconds_for(double deadline)
{
    return DEADLINES_PER_TURN * deadline + TURN_MARGIN_SECONDS;
}

/* The status is negative after a timeout. */
static bool ended_well(struct sides *it, int side, int status, const char *output, double deadline,
                       struct error *error)
{
    if (status == 0)
        return true;
    it->status = status == EXIT_USAGE || status == EXIT_NOT_FOUND ? EXIT_USAGE : EXIT_FAILED;
    const char *const folder = it->of[side].working_folder;
    return status < 0
               ? FAIL(error, "%s did not finish within %.0f s: it is stopped or hangs",
                      SIDE_NAMES[side], seconds_for(deadline))
               : FAIL(error, "%s%s%s ended with status %d: %s", SIDE_NAMES[side],
                      folder != NULL ? " in " : "", folder != NULL ? folder : "", status, output);
}

bool sides_check_base(struct sides *it, const char *against, double deadline, struct error *error)
{
    const struct side *const base = &it->of[BASE];
    int status = 0;
    char *rest = arena_adopt(it->arena,
                             process_capture(words_for(it->arena, base, TEXTS("--version")),
                                             base->working_folder, seconds_for(deadline), &status));
    if (ended_well(it, BASE, status, rest, deadline, error)) {
        for (int length = 0; rest != NULL; length = 0) {
            sscanf(strsep(&rest, "\n"), "headroom %*[0-9].%n", &length);
            if (length > 0)
                return true;
        }
        error_set(error, "its --version does not name headroom");
    }
    if (status < 0)
        return false;
    it->status = EXIT_USAGE;
    return FAIL(error,
                "--against needs a folder, or a command that starts headroom, and '%.200s' is "
                "neither: %s",
                against, error->text);
}

static bool has_file(struct arena *arena, const char *folder, const char *name)
{
    return access(arena_format(arena, "%s/%s", folder, name), F_OK) == 0;
}

bool sides_read(struct sides *it, struct error *error)
{
    for (struct side *side = it->of; side < it->of + SIDES; side++) {
        summary_release(&side->summary);
        if ((has_file(it->arena, side->folder, "run.json") &&
             !summary_load(&side->summary, side->folder, error)) ||
            (side->facts.program == NULL && has_file(it->arena, side->notes, SIDE_FILE) &&
             !json_file_read(side->notes, SIDE_FILE, &SIDE_FACTS_CODEC, it->arena, &side->facts,
                             error)))
            return false;
    }
    return true;
}

void sides_release(struct sides *it)
{
    for (struct side *side = it->of; side < it->of + SIDES; side++) {
        summary_release(&side->summary);
        if (side->notes == NULL)
            continue;
        unlink(arena_format(it->arena, "%s/" TURN_FILE, side->folder));
        folder_remove_scratch(side->notes);
    }
}

/* One side's turn while it runs. */
struct running_turn {
    int side;
    struct process process;
    struct error last_words; /* its latest lines, but for its progress */
};

static bool start_turn(const struct sides *it, struct running_turn *running, int64_t place,
                       struct turn turn, struct error *error)
{
    const struct side *const side = &it->of[running->side];
    struct arena scratch = {0};
    struct texts arguments = TEXTS("run", "--out", side->folder, "--turn");
    texts_add(&scratch, &arguments, "%s:%lld", it->pairing, (long long)place);
    texts_extend(&scratch, &arguments, side->arguments);
    turn.notes = side->notes;
    const struct command_line command = {
        .words = process_words(&scratch, words_for(&scratch, side, arguments)),
        .folder = side->working_folder};
    const bool good = folder_make(side->folder, error) &&
                      json_file_write(side->folder, TURN_FILE, &TURN_CODEC, &turn, error) &&
                      process_start(&running->process, &command, error);
    arena_release(&scratch);
    return good;
}

static bool is_running(const struct running_turn *running)
{
    return running->process.subreaper > 0;
}

static void take_output(struct running_turn *running)
{
    process_read(&running->process);
    for (const char *line; (line = process_line(&running->process)) != NULL;) {
        const char *const before = running->last_words.text;
        if (*line != '\0' && *line != '[')
            error_set(&running->last_words, "%s%s%s", before, *before != '\0' ? "\n" : "", line);
    }
}

/* Waits until `count` turns have all ended, or with `until_passed` until the baton has moved. It
 * sleeps meanwhile, since the turns are measuring. */
static bool follow(struct sides *it, struct running_turn *turns, int count,
                   struct baton_state *baton, bool until_passed, double deadline,
                   struct error *error)
{
    const double end = clock_seconds() + seconds_for(deadline);
    for (;;) {
        struct pollfd outputs[SIDES];
        const struct running_turn *waited = NULL;
        for (int i = 0; i < count; i++) {
            outputs[i] = (struct pollfd){turns[i].process.output, POLLIN, 0};
            waited = is_running(&turns[i]) ? &turns[i] : waited;
        }
        if (waited == NULL || (until_passed && baton_was_passed(baton, 0.05)))
            return true;
        if (clock_seconds() >= end || signals_pending() != 0)
            return ended_well(it, waited->side, -1, "", deadline, error);
        poll(outputs, (nfds_t)count, until_passed ? 0 : 200);
        for (int i = 0; i < count; i++) {
            if (outputs[i].revents == 0)
                continue;
            take_output(&turns[i]);
            if (!is_running(&turns[i]) && baton != NULL)
                baton_drop(baton);
            if (!is_running(&turns[i]) && !ended_well(it, turns[i].side, turns[i].process.status,
                                                      turns[i].last_words.text, deadline, error))
                return false;
        }
    }
}

bool sides_launch(struct sides *it, const int64_t places[SIDES], int first, struct turn turn,
                  bool *takes_turns, double deadline, struct error *error)
{
    struct arena scratch = {0};
    struct baton_state *baton = NULL;
    if (*takes_turns && places[BASE] >= 0 && places[NEW] >= 0) {
        turn.baton = arena_format(&scratch, "%s/" BATON_FILE, it->of[NEW].notes);
        baton = baton_map(turn.baton, true, error);
    }
    struct running_turn turns[SIDES] = {0};
    bool good = turn.baton == NULL || baton != NULL;
    int count = 0;
    for (int order = 0; good && order < SIDES; order++) {
        const int side = order == 0 ? first : 1 - first;
        if (places[side] < 0)
            continue;
        turns[count].side = side;
        good = start_turn(it, &turns[count++], places[side], turn, error) &&
               follow(it, turns, count, baton, baton != NULL && order == 0, deadline, error);
    }
    for (int i = 0; i < count; i++)
        process_interrupt(&turns[i].process);
    for (int i = 0; i < count; i++)
        process_release(&turns[i].process);
    if (baton != NULL && baton->has_busy_threads)
        *takes_turns = false;
    baton_unmap(baton);
    arena_release(&scratch);
    return good;
}
