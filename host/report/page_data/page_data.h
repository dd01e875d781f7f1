// The JSON that the page's script reads. Long lists hold arrays in place of objects, which keeps
// large pages small; the script's `unpack` functions name their parts.
#pragma once

#include "common/json_writer.h"
#include "host/report/html.h"
#include "host/run/record.h"

// The script knows MODEL_NONE as -1.
static inline void page_put_index(struct json_writer *json, const char *key, uint32_t index)
{
    json_put_i64(json, key, index == MODEL_NONE ? -1 : (int64_t)index);
}

// The place of the model's program among the page's, which are those with instructions. MODEL_NONE
// for NULL.
uint32_t page_program_index(const struct report *report, const struct model *model);

// Writes the members of a run, and adds the programs that it names to the report. `replay` may be
// NULL.
void page_put_run(struct json_writer *json, struct report *report, const struct replay *replay,
                  const struct run_record *record);

// Each writes members of the object that is open.
void page_put_files(struct json_writer *json, const struct html_page *page);
void page_put_programs(struct json_writer *json, const struct report *report);
void page_put_profile(struct json_writer *json, const struct html_page *page);
void page_put_coverage(struct json_writer *json, const struct coverage *coverage);
void page_put_file_coverage(struct json_writer *json, const struct report *report,
                            const struct covered_file *file);
