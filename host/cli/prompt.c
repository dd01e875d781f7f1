#include "host/cli/prompt.h"

#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <stdio.h>

#include "common/text.h"
#include "host/cli/history_file.h"
#include "host/cli/prompt_signals.h"

enum { SHOWN_COMPLETIONS = 100 };

struct prompt {
    struct console *console;
    EditLine *editor;
    History *history;
};

static char *prompt_text(EditLine *editor G_GNUC_UNUSED)
{
    return "(fueldbg) ";
}

static size_t shared_length(char **words)
{
    size_t length = strlen(words[0]);
    for (char **word = words + 1; *word; word++) {
        while (strncmp(*word, words[0], length) != 0)
            length--;
    }
    return length;
}

static void list_completions(char **words)
{
    g_autoptr(GString) list = g_string_new("\n");
    for (size_t i = 0; words[i] && i <= SHOWN_COMPLETIONS; i++) {
        text_append_one_line(list, i < SHOWN_COMPLETIONS ? words[i] : "...", -1);
        g_string_append(list, "  ");
    }
    puts(list->str);
}

static unsigned char complete(EditLine *editor, int key G_GNUC_UNUSED)
{
    struct prompt *prompt;
    el_get(editor, EL_CLIENTDATA, &prompt);
    const LineInfo *info = el_line(editor);
    g_autofree char *line = g_strndup(info->buffer, info->cursor - info->buffer);
    size_t start;
    g_auto(GStrv) words = console_complete(prompt->console, line, &start);
    if (!words[0])
        return CC_ERROR;
    size_t typed = strlen(line + start), shared = shared_length(words);
    if (words[1] && shared <= typed) {
        list_completions(words);
        return CC_REDISPLAY;
    }
    bool is_whole_command = !words[1] && start == strspn(line, " ");
    g_autofree char *word =
        g_strdup_printf("%.*s%s", (int)shared, words[0], is_whole_command ? " " : "");
    el_deletestr(editor, (int)g_utf8_strlen(line + start, -1));
    el_insertstr(editor, word);
    return CC_REFRESH;
}

static unsigned char abandon_line(EditLine *editor, int key G_GNUC_UNUSED)
{
    const LineInfoW *line = el_wline(editor);
    int length = (int)(line->lastchar - line->buffer);
    el_cursor(editor, length);
    el_deletestr(editor, length);
    puts("^C");
    return CC_REDISPLAY;
}

struct prompt *prompt_create(struct console *console)
{
    setlocale(LC_CTYPE, "");
    struct prompt *prompt = g_new(struct prompt, 1);
    *prompt =
        (struct prompt){console, el_init("fueldbg", stdin, stdout, stderr), history_file_load()};

    EditLine *editor = prompt->editor;
    el_set(editor, EL_CLIENTDATA, prompt);
    el_set(editor, EL_PROMPT, prompt_text);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_HIST, history, prompt->history);
    el_set(editor, EL_ADDFN, "complete", "Complete a name", complete);
    el_set(editor, EL_BIND, "^I", "complete", NULL);
    // While editing, Ctrl-C is a key: as a signal it is lost if it comes between two reads.
    el_set(editor, EL_SETTY, "-d", "-intr", NULL);
    el_set(editor, EL_ADDFN, "abandon-line", "Start a new line", abandon_line);
    el_set(editor, EL_BIND, "^C", "abandon-line", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
    el_source(editor, NULL);
    return prompt;
}

void prompt_destroy(struct prompt *prompt)
{
    if (!prompt)
        return;
    el_end(prompt->editor);
    history_end(prompt->history);
    g_free(prompt);
}

char *prompt_read(struct prompt *prompt)
{
    prompt_signals_catch(prompt->editor);
    const char *line;
    int length;
    while (!(line = el_gets(prompt->editor, &length)) && length < 0 && errno == EINTR)
        puts("");
    prompt_signals_release();
    if (!line) {
        puts("quit");
        return NULL;
    }
    char *stripped = g_strstrip(g_strdup(line));
    HistEvent event;
    // It gives 0 for a repeat of the line before.
    if (stripped[0] && history(prompt->history, &event, H_ENTER, stripped) > 0)
        history_file_append(stripped);
    return stripped;
}
