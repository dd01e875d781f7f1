#include "host/build/printed_code.h"

#include "common/bytes.h"
#include "common/json_writer.h"
#include "host/forc/listing/listing.h"
#include "host/model/code.h"

enum { CONFIGURABLES_OFFSET_AT = 16 };

// An entry of the data section.
struct datum {
    GString *text;  // as printed, without its address
    GString *bytes; // with its padding; NULL for a collection until that is looked up
    size_t offset;  // 0 until it is known: forc 0.61 does not print it
};

struct print {
    struct arena *arena;
    GString *instructions;
    GArray *data; // struct datum
    unsigned configurable_count;
};

static void free_string(void *text)
{
    g_string_free(text, true);
}

static GString *new_string(struct arena *arena, const char *text, size_t size)
{
    return arena_adopt(arena, g_string_new_len(text, (gssize)size), free_string);
}

static struct datum *datum_at(const struct print *print, size_t index)
{
    return &g_array_index(print->data, struct datum, index);
}

// Reads at most `most` bytes, with commas or spaces between them.
static void append_numbers(GString *out, const char *list, unsigned base, uint64_t most)
{
    for (char *end = NULL; most > 0 && g_ascii_isxdigit(*list); most--) {
        g_string_append_c(out, (char)g_ascii_strtoull(list, &end, base));
        list = end + strspn(end, ", ");
    }
}

// The forms are `.word i5, as hex ...` and `.bytes as hex ([6C, 69]), ...`, and in forc 0.61
// `.word 5` and `.bytes[2] 6c 69  li`.
static GString *read_value(struct arena *arena, const char *text)
{
    GString *bytes = new_string(arena, NULL, 0);
    const char *list = strchr(text, '[');
    if (g_str_has_prefix(text, ".byte ") || g_str_has_prefix(text, ".word ")) {
        char word[WORD_SIZE];
        store_be64(word, g_ascii_strtoull(text + strcspn(text, "0123456789"), NULL, 10));
        gssize size = g_str_has_prefix(text, ".word ") ? WORD_SIZE : 1;
        g_string_append_len(bytes, word + WORD_SIZE - size, size);
    } else if (!list || !(g_str_has_prefix(text, ".bytes") || g_str_has_prefix(text, ".slice"))) {
        return NULL;
    } else if (list[-1] == '(') {
        append_numbers(bytes, list + 1, 16, UINT64_MAX);
    } else {
        char *end = NULL;
        uint64_t size = g_ascii_strtoull(list + 1, &end, 10);
        append_numbers(bytes, end + strspn(end, "] "), 16, size);
    }
    while (bytes->len % WORD_SIZE)
        g_string_append_c(bytes, 0);
    return bytes;
}

// The members of a collection follow it, indented.
static void read_datum(struct print *print, const char *line)
{
    size_t depth = strspn(line, " ");
    const char *text = strstr(line + depth, " .");
    if (text && depth == 0) {
        struct datum datum = {
            .text = new_string(print->arena, text, strlen(text)),
            .bytes = read_value(print->arena, text + 1),
            .offset = g_str_has_prefix(line, "0x") ? g_ascii_strtoull(line, NULL, 16) : 0,
        };
        g_array_append_val(print->data, datum);
    } else if (text && print->data->len > 0) {
        g_string_append_printf(datum_at(print, print->data->len - 1)->text, "\n%zu%s", depth, text);
    }
}

// With no addresses, only the size of all that lies between the first collection and the last can
// be told, so that counts as one entry.
static void merge_collections(struct print *print)
{
    guint first = print->data->len, last = 0;
    for (guint i = 0; i < print->data->len; i++) {
        if (!datum_at(print, i)->bytes && !datum_at(print, i)->offset) {
            first = MIN(first, i);
            last = i;
        }
    }
    for (guint i = first + 1; i <= last; i++)
        g_string_append(datum_at(print, first)->text, datum_at(print, i)->text->str);
    if (first < last)
        g_array_remove_range(print->data, first + 1, last - first);
}

static bool read_print(struct arena *arena, const char *text, struct print *print)
{
    *print = (struct print){arena, new_string(arena, NULL, 0),
                            arena_array(arena, sizeof(struct datum)), 0};
    const char *start = strstr(text, PRINTED_CODE_START);
    if (!start)
        return false;
    // They head the IR.
    for (const char *at = text; (at = strstr(at, " = config ")); at++)
        print->configurable_count++;
    struct listing_section rest = {.text = start, .size = strlen(start)}, taken;
    for (bool is_data = false; listing_take_line(&rest, &taken);) {
        g_autofree char *line = g_strndup(taken.text, taken.size);
        const char *bytes = strstr(line, ";; [");
        if (is_data)
            read_datum(print, line);
        else if (bytes)
            append_numbers(print->instructions, bytes + strlen(";; ["), 10, WORD_SIZE);
        is_data |= g_str_has_prefix(line, ".data");
    }
    merge_collections(print);
    return print->instructions->len >= CODE_PRELUDE_SIZE;
}

// Where the entry after `index` starts, in a program of that size. 0 if that cannot be told.
static size_t end_of(const struct print *print, guint index, size_t program_size)
{
    if (index + 1 < print->data->len && datum_at(print, index + 1)->offset)
        return datum_at(print, index + 1)->offset;
    size_t after = 0;
    for (guint i = index + 1; i < print->data->len; i++)
        after += datum_at(print, i)->bytes ? datum_at(print, i)->bytes->len : program_size;
    return after < program_size ? program_size - after : 0;
}

// Gives a table from the text of each collection to its bytes. forc keeps one of each text.
static GHashTable *find_collections(const struct print *print, GBytes *program)
{
    GHashTable *collections = arena_table(print->arena, g_str_hash, g_str_equal);
    size_t size = 0, offset = print->instructions->len;
    const char *bytes = g_bytes_get_data(program, &size);
    for (guint i = 0; i < print->data->len; i++) {
        const struct datum *datum = datum_at(print, i);
        size_t end = datum->bytes ? offset + datum->bytes->len : end_of(print, i, size);
        if (!datum->bytes && offset <= end && end <= size)
            g_hash_table_insert(collections, datum->text->str,
                                new_string(print->arena, bytes + offset, end - offset));
        offset = end;
    }
    return collections;
}

static bool assemble(const struct print *print, GHashTable *collections, GString *out)
{
    g_string_append_len(out, print->instructions->str, (gssize)print->instructions->len);
    for (guint i = 0; i < print->data->len; i++) {
        struct datum *datum = datum_at(print, i);
        const GString *bytes = datum->bytes ?: g_hash_table_lookup(collections, datum->text->str);
        if (!bytes || (datum->offset && datum->offset != out->len))
            return false;
        datum->offset = out->len;
        g_string_append_len(out, bytes->str, (gssize)bytes->len);
    }
    return true;
}

// Configurables are the last entries, and up to forc 0.66.4 the first. Gives where they start in
// `print`, if it has the same as `known`, where they start at `known_start`; otherwise 0.
static size_t find_configurables(const struct print *print, const struct print *known,
                                 uint64_t known_start)
{
    guint count = known->configurable_count;
    if (count == 0 || count > MIN(print->data->len, known->data->len))
        return 0;
    bool are_last = datum_at(known, known->data->len - count)->offset == known_start;
    const struct datum *ours = datum_at(print, are_last ? print->data->len - count : 0);
    const struct datum *theirs = datum_at(known, are_last ? known->data->len - count : 0);
    for (guint i = 0; i < count; i++)
        if (!g_string_equal(ours[i].text, theirs[i].text))
            return 0;
    return theirs->offset == known_start ? ours->offset : 0;
}

static uint64_t offset_of(const struct json *configurable)
{
    uint64_t offset = 0;
    json_u64(json_get(configurable, "offset"), &offset);
    return offset;
}

static void put_members_but(struct json_writer *writer, const struct json *object, const char *key)
{
    JSON_FOR_EACH (member, object)
        if (g_strcmp0(member->key, key) != 0)
            json_put_value(writer, member->key, member);
}

static void write_abi(GString *out, const struct json *abi, uint64_t old_start, uint64_t new_start)
{
    g_autoptr(json_writer) writer = json_writer_create(out);
    json_begin_object(writer, NULL);
    put_members_but(writer, abi, "configurables");
    json_begin_array(writer, "configurables");
    JSON_FOR_EACH (configurable, json_get(abi, "configurables")) {
        json_begin_object(writer, NULL);
        put_members_but(writer, configurable, "offset");
        json_put_u64(writer, "offset", offset_of(configurable) - old_start + new_start);
        json_end_object(writer);
    }
    json_end_array(writer);
    json_end_object(writer);
}

// The old encoding numbers the logs of each build anew.
static bool has_lasting_log_ids(const struct json *abi)
{
    const struct json *version = json_get(abi, "encodingVersion") ?: json_get(abi, "encoding");
    return g_strcmp0(json_string(version), "1") == 0;
}

bool printed_code_restore(const struct printed_contract *contract, GString *bytecode_ret,
                          GString *abi_ret)
{
    g_autoptr(arena) scratch = arena_create();
    const struct json *configurables = json_get(contract->abi, "configurables");
    struct print plain, tests;
    if (!has_lasting_log_ids(contract->abi) ||
        !read_print(scratch, contract->without_tests, &plain) ||
        !read_print(scratch, contract->with_tests, &tests) ||
        plain.configurable_count != tests.configurable_count ||
        tests.configurable_count != json_count(configurables))
        return false;
    GHashTable *collections = find_collections(&tests, contract->bytecode);
    GString *again = new_string(scratch, NULL, 0);
    if (!assemble(&tests, collections, again) || !assemble(&plain, collections, bytecode_ret))
        return false;

    uint64_t old_start = again->len;
    JSON_FOR_EACH (configurable, configurables)
        old_start = MIN(old_start, offset_of(configurable));
    uint64_t new_start = tests.configurable_count ? find_configurables(&plain, &tests, old_start)
                                                  : bytecode_ret->len;
    // forc fills this in after it has printed the prelude.
    size_t size = 0;
    const uint8_t *written = g_bytes_get_data(contract->bytecode, &size);
    if (code_signs(written, size).prelude_size == CODE_PRELUDE_SIZE) {
        store_be64(again->str + CONFIGURABLES_OFFSET_AT, old_start);
        store_be64(bytecode_ret->str + CONFIGURABLES_OFFSET_AT, new_start);
    }
    write_abi(abi_ret, contract->abi, old_start, new_start);
    // This forc's print is understood only if the same steps give back the program that it wrote.
    g_autoptr(GBytes) restored = g_bytes_new_static(again->str, again->len);
    return new_start > 0 && g_bytes_equal(restored, contract->bytecode);
}
