#include "host/report/recording_list.h"

#include <inttypes.h>

#include "common/text.h"
#include "common/tx/b256_text.h"
#include "host/find/finder.h"
#include "host/recording/recording.h"
#include "host/value/id_names.h"

enum { SHORT_ID_SIZE = 4, MAX_WIDTH = 40 };

static bool has_contract(const struct recorded_run *entry)
{
    return !b256_equal(&entry->contract, &(struct b256){0});
}

// `by_code` has the earlier answers, since a suite deploys the same code many times.
static const char *find_package(const struct launch_plan *plan, const struct timeline *timeline,
                                const struct b256 *contract, GHashTable *by_code)
{
    GBytes *code = NULL;
    for (guint i = timeline->chains->len; !code && i-- > 0;)
        code = chain_state_code(((struct timeline_chain *)timeline->chains->pdata[i])->state,
                                contract);
    if (code && !g_hash_table_contains(by_code, code))
        g_hash_table_insert(by_code, code, (void *)finder_find_built(plan->finder, code));
    const struct model *model = g_hash_table_lookup(by_code, code);
    return model ? model->name : NULL;
}

// The id of each contract that an entry calls, to the name of its package or NULL.
static GHashTable *find_packages(const struct recording *recording, const struct launch_plan *plan)
{
    GHashTable *packages = g_hash_table_new(b256_key_hash, b256_key_equal);
    g_autoptr(GHashTable) by_code = g_hash_table_new(NULL, NULL);
    g_autoptr(playhead) playhead = playhead_create(recording);
    for (uint64_t number = 1; number <= recording->entries->len; number++) {
        const struct recorded_run *entry = recording_entry(recording, number);
        if (!has_contract(entry) || g_hash_table_contains(packages, &entry->contract))
            continue;
        playhead_seek(playhead, entry, NULL); // damage costs only the name
        g_hash_table_insert(
            packages, (void *)&entry->contract,
            (void *)find_package(plan, playhead->timeline, &entry->contract, by_code));
    }
    return packages;
}

// The same ids, to a label, or a package with the id if others have that package too, or the id.
static GHashTable *name_contracts(const struct recording *recording, const struct launch_plan *plan)
{
    g_autoptr(GHashTable) packages = find_packages(recording, plan);
    g_autoptr(GHashTable) met = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter iterator;
    void *id, *package;
    for (g_hash_table_iter_init(&iterator, packages);
         g_hash_table_iter_next(&iterator, NULL, &package);) {
        if (package && !g_hash_table_add(met, package))
            g_hash_table_add(shared, package);
    }
    GHashTable *names = g_hash_table_new_full(b256_key_hash, b256_key_equal, NULL, g_free);
    for (g_hash_table_iter_init(&iterator, packages);
         g_hash_table_iter_next(&iterator, &id, &package);) {
        const char *label = id_names_name(plan->names, ID_CONTRACT, id);
        GString *name = g_string_new(NULL);
        text_append_one_line(name, label ?: package ?: "", -1);
        if (!label && (!package || g_hash_table_contains(shared, package)))
            text_append_hex(g_string_append(name, package ? " 0x" : "0x"), id, SHORT_ID_SIZE);
        g_hash_table_insert(names, id, g_string_free(name, false));
    }
    return names;
}

static const char *contract_of(GHashTable *names, const struct recorded_run *entry)
{
    return g_hash_table_lookup(names, &entry->contract) ?: "";
}

static void widen(int *width, const char *text)
{
    *width = MAX(*width, (int)strnlen(text, MAX_WIDTH));
}

void recording_print_list(FILE *out, const struct recording *recording,
                          const struct launch_plan *plan)
{
    g_autoptr(GHashTable) names = name_contracts(recording, plan);
    int contract_width = (int)strlen("Contract"), method_width = (int)strlen("Method");
    for (uint64_t number = 1; number <= recording->entries->len; number++) {
        widen(&contract_width, contract_of(names, recording_entry(recording, number)));
        widen(&method_width, recorded_subject(recording_entry(recording, number)));
    }
    g_autoptr(GString) line = g_string_new(NULL);
    (void)fprintf(out, "%5s  %-8s  %-9s  %9s  %-*s  %-*s  %s\n", "Entry", "Result", "Kind", "Gas",
                  contract_width, "Contract", method_width, "Method", "Test");
    for (uint64_t number = 1; number <= recording->entries->len; number++) {
        const struct recorded_run *entry = recording_entry(recording, number);
        g_autofree char *gas = entry->gas ? g_strdup_printf("%" PRIu64, entry->gas) : NULL;
        g_autofree char *method = text_one_line(recorded_subject(entry));
        g_string_printf(line, "%5" PRIu64 "  %-8s  %-9s  %9s  %-*s  %-*s  ", number,
                        recorded_end_name(entry), recorded_kind_name(entry), gas ?: "",
                        contract_width, contract_of(names, entry), method_width, method);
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

void recording_print_json(FILE *out, const struct recording *recording,
                          const struct launch_plan *plan)
{
    g_autoptr(GHashTable) packages = find_packages(recording, plan);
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
        json_put_string(writer, "package", g_hash_table_lookup(packages, &entry->contract));
        json_put_string(writer, "method", recorded_subject(entry));
        json_put_string(writer, "test", entry->test);
        json_put_string(writer, "refusal", entry->refusal);
        json_put_string(writer, "not_reproduced", entry->problem);
        json_end_object(writer);
        (void)fprintf(out, "%s\n", line->str);
    }
}
