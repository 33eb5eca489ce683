#include "harness/output/history_formats.h"

#include "common/quantity.h"
#include "common/text.h"

enum { CHANGE, BEFORE, AFTER, DIFFERENCES, TEXT_COUNT };

/* A step in words. */
struct step_texts {
    const char *of[TEXT_COUNT];
};

static const char *run_text(struct arena *arena, const struct history_run *run)
{
    if (run == NULL)
        return "none";
    struct texts words = TEXTS(run->folder);
    if (*run->started != '\0')
        APPEND(arena, &words, run->started);
    FOR_EACH (const struct named_text, tag, run->tags)
        texts_add(arena, &words, "%s=%s", tag->name, tag->text);
    return texts_join(arena, words, ", ");
}

static struct step_texts texts_of(struct arena *arena, const struct step *step)
{
    struct texts changed = {0};
    FOR_EACH (const struct difference, it, step->differences)
        texts_add(arena, &changed, "%s, from %s to %s", it->name, it->base, it->candidate);
    const bool is_slower = step->ratio > 1;
    return (struct step_texts){
        {[CHANGE] = arena_format(
             arena, "%.2f times %s, from %s to %s", is_slower ? step->ratio : 1 / step->ratio,
             is_slower ? "slower" : "faster", format_seconds(step->seconds_before).text,
             format_seconds(step->seconds_after).text),
         [BEFORE] = run_text(arena, step->last_before),
         [AFTER] = run_text(arena, step->first_after),
         [DIFFERENCES] = changed.count > 0 ? texts_join(arena, changed, "; ")
                                           : "nothing that the runs recorded"}};
}

static void print_conclusion(FILE *out, const struct history *history)
{
    fprintf(out,
            "Runs: %lld. Cases: %lld. Cases that stepped: %lld. Cases that are still slower: %d.\n",
            (long long)history->runs.count, (long long)history->cases.count,
            (long long)history_stepped(history), history->still_slower);
    fprintf(out, "%s: %s\n", VERDICT_NAMES[history->verdict],
            history->reason != NULL     ? history->reason
            : history->now_failing > 0  ? "a case fails now"
            : history->still_slower > 0 ? "a slowdown holds"
                                        : "no case fails now, and no slowdown holds");
}

void history_print_table(FILE *out, const struct history *history)
{
    struct arena arena = {0};
    FOR_EACH (const struct case_history, item, history->cases) {
        if (item->steps.count == 0)
            continue;
        fprintf(out, "%s%s\n", item->label, item->still_slower ? ": STILL SLOWER" : "");
        FOR_EACH (const struct step, step, item->steps) {
            const struct step_texts texts = texts_of(&arena, step);
            fprintf(out, "  %s\n    %-11s %s\n    %-11s %s\n    %-11s %s\n", texts.of[CHANGE],
                    step->ratio > 1 ? "last good" : "last slow", texts.of[BEFORE],
                    step->ratio > 1 ? "first bad" : "first fast", texts.of[AFTER], "changed",
                    texts.of[DIFFERENCES]);
        }
        fputc('\n', out);
    }
    FOR_EACH (const struct case_history, item, history->cases) {
        if (item->failure != NULL)
            fprintf(out, "%s: NOW FAILS\n  %s\n    %-11s %s\n    %-11s %s\n\n", item->label,
                    item->failure->reason, "last good", run_text(&arena, item->failure->last_good),
                    "first bad", run_text(&arena, item->failure->first_bad));
    }
    arena_release(&arena);
    print_conclusion(out, history);
}

void history_print_markdown(FILE *out, const struct history *history)
{
    fputs("### headroom: history\n\n", out);
    print_conclusion(out, history);
    if (history_stepped(history) > 0)
        fputs("\n| case | step | last run before | first run after | what changed | still slower "
              "|\n| --- | --- | --- | --- | --- | --- |\n",
              out);
    struct arena arena = {0};
    FOR_EACH (const struct case_history, item, history->cases) {
        FOR_EACH (const struct step, step, item->steps) {
            const struct step_texts texts = texts_of(&arena, step);
            text_print_markdown_cell(out, item->label);
            for (int text = 0; text < TEXT_COUNT; text++)
                text_print_markdown_cell(out, texts.of[text]);
            fputs(item->still_slower ? "| **yes** |\n" : "| no |\n", out);
        }
    }
    if (history->now_failing > 0)
        fputs("\n| case that fails now | why | last good run | first bad run |\n"
              "| --- | --- | --- | --- |\n",
              out);
    FOR_EACH (const struct case_history, item, history->cases) {
        if (item->failure == NULL)
            continue;
        text_print_markdown_cell(out, item->label);
        text_print_markdown_cell(out, item->failure->reason);
        text_print_markdown_cell(out, run_text(&arena, item->failure->last_good));
        text_print_markdown_cell(out, run_text(&arena, item->failure->first_bad));
        fputs("|\n", out);
    }
    arena_release(&arena);
}
