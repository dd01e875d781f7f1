// Whatever the lookup library and the loader accept is safe to use in every way.
#include <stdio.h>

#include "host/model/call_site.h"
#include "host/model/frame.h"
#include "host/model/validate.h"
#include "host/object/index.h"
#include "host/object/object.h"
#include "host/object/variables_section.h"
#include "host/report/dump.h"
#include "tests/fuzz/elf_mutator.h"

enum { ADDRESSES_TRIED = 2048 };

static void assert_text(struct fueldbg_text text)
{
    g_assert(text.data[text.length] == '\0');
}

static void use_lookup(const struct fueldbg_lookup *lookup)
{
    for (uint64_t address = 0; address < ADDRESSES_TRIED; address += MODEL_INSTRUCTION_SIZE) {
        struct fueldbg_frame frame;
        enum fueldbg_lookup_status status = fueldbg_lookup_address(lookup, address, &frame);
        for (; status == FUELDBG_LOOKUP_OK; status = fueldbg_lookup_caller(lookup, &frame)) {
            struct fueldbg_function function;
            struct fueldbg_source source;
            assert_text(frame.function);
            assert_text(frame.linkage_name);
            assert_text(frame.file);
            if (fueldbg_lookup_function(lookup, &frame, &function) == FUELDBG_LOOKUP_OK)
                assert_text(function.file);
            if (fueldbg_lookup_source(lookup, &frame, &source) == FUELDBG_LOOKUP_OK)
                assert_text(source.text);
        }
    }
    uint64_t address = 0;
    fueldbg_lookup_name(lookup, (struct fueldbg_text){"main", 4}, &address);
}

// The bits of `choice` pick one view and its options, since printing them all would be slow.
static void use_model(const struct model *model, uint8_t choice)
{
    static dump_view *const views[] = {dump_inlines, dump_lines, dump_call_sites};
    model_validate(model, NULL);
    call_site_find(model, "main:1:5");
    struct frame_rule rule;
    for (uint32_t i = 0; i < model->row_count; i++)
        frame_rule_at(model, i * MODEL_INSTRUCTION_SIZE, false, &rule);
    if (choice >> 4 >= G_N_ELEMENTS(views)) {
        g_bytes_unref(object_encode(model, NULL));
        return;
    }
    struct dump_options options = {
        .yaml = choice & 1, .library = choice & 2, .root = choice & 4, .loc = choice & 8};
    FILE *nowhere = fopen("/dev/null", "we");
    views[choice >> 4](model, &options, nowhere, NULL);
    fclose(nowhere);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) object = g_bytes_new(data, size);
    struct index_bytes file = index_bytes_of(object);
    struct fueldbg_lookup *lookup = NULL;
    if (fueldbg_lookup_open_memory(file.data, file.size, &lookup) != FUELDBG_LOOKUP_OK)
        return 0;
    use_lookup(lookup);
    fueldbg_lookup_close(lookup);

    g_autoptr(GError) error = NULL;
    g_autoptr(model) model = object_decode(object, "input", &error);
    g_assert((model == NULL) != (error == NULL));
    if (model) {
        struct index_bytes variables;
        if (fueldbg_elf_section(file, VARIABLES_SECTION, &variables) != FUELDBG_LOOKUP_OK)
            model->load_variables = NULL; // fuzz_dwarf covers what needs a process
        use_model(model, g_bytes_hash(object) % 0x40);
    }
    return 0;
}
