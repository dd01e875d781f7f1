#include "host/recording/list.h"

#include <inttypes.h>

#include "common/text.h"
#include "common/tx/b256_text.h"

enum { SHORT_ID_SIZE = 4, MAX_METHOD_WIDTH = 40 };

static bool has_contract(const struct recorded_run *entry)
{
    return !b256_equal(&entry->contract, &(struct b256){0});
}

static int method_width(const struct recording *recording)
{
    size_t width = strlen("Method");
    for (uint64_t number = 1; number <= recording->entries->len; number++)
        width = MAX(width, strlen(recorded_subject(recording_entry(recording, number))));
    return (int)MIN(width, MAX_METHOD_WIDTH);
}

void recording_print_list(FILE *out, const struct recording *recording)
{
    int width = method_width(recording);
    g_autoptr(GString) line = g_string_new(NULL);
    (void)fprintf(out, "%5s  %-8s  %-9s  %9s  %-10s  %-*s  %s\n", "Entry", "Result", "Kind", "Gas",
                  "Contract", width, "Method", "Test");
    for (uint64_t number = 1; number <= recording->entries->len; number++) {
        const struct recorded_run *entry = recording_entry(recording, number);
        g_autofree char *gas = entry->gas ? g_strdup_printf("%" PRIu64, entry->gas) : NULL;
        g_autofree char *id = text_hex(&entry->contract, has_contract(entry) ? SHORT_ID_SIZE : 0);
        g_autofree char *method = text_one_line(recorded_subject(entry));
        g_string_printf(line, "%5" PRIu64 "  %-8s  %-9s  %9s  %2s%-8s  %-*s  ", number,
                        recorded_end_name(entry), recorded_kind_name(entry), gas ?: "",
                        *id ? "0x" : "", id, width, method);
        text_append_one_line(line, entry->test ?: "", -1);
        if (entry->problem)
            g_string_append(line, entry->test ? "  (not reproduced)" : "(not reproduced)");
        (void)fprintf(out, "%s\n", g_strchomp(line->str));
    }
}

static void put_id(struct json_writer *writer, const char *key, const struct b256 *id)
{
    json_put_string(writer, key, b256_equal(id, &(struct b256){0}) ? NULL : B256_TEXT(id));
}

void recording_print_json(FILE *out, const struct recording *recording)
{
    for (uint64_t number = 1; number <= recording->entries->len; number++) {
        const struct recorded_run *entry = recording_entry(recording, number);
        g_autoptr(GString) line = g_string_new(NULL);
        g_autoptr(json_writer) writer = json_writer_create(line);
        json_begin_object(writer, NULL);
        json_put_u64(writer, "entry", number);
        json_put_string(writer, "result", recorded_end_name(entry));
        json_put_string(writer, "kind", recorded_kind_name(entry));
        if (entry->gas)
            json_put_u64(writer, "gas", entry->gas);
        put_id(writer, "id", &entry->id);
        put_id(writer, "contract", &entry->contract);
        json_put_string(writer, "method", recorded_subject(entry));
        json_put_string(writer, "test", entry->test);
        json_put_string(writer, "refusal", entry->refusal);
        json_put_string(writer, "not_reproduced", entry->problem);
        json_end_object(writer);
        (void)fprintf(out, "%s\n", line->str);
    }
}
