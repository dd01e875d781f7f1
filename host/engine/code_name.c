#include "host/engine/code_name.h"

#include "common/bytes.h"

const char *code_name_without_model(struct arena *arena, enum fueldbg_code_kind kind,
                                    const struct b256 *id)
{
    static const char *const kinds[] = {
        [FUELDBG_CODE_PREDICATE] = "predicate",       [FUELDBG_CODE_CONTRACT] = "contract",
        [FUELDBG_CODE_LOADED_CONTRACT] = "contract",  [FUELDBG_CODE_LOADED_BLOB] = "blob",
        [FUELDBG_CODE_LOADED_MEMORY] = "loaded code",
    };
    if (kind == FUELDBG_CODE_SCRIPT || kind >= G_N_ELEMENTS(kinds))
        return "script";
    return arena_printf(arena, "%s 0x%08x", kinds[kind], load_be32(id->bytes));
}
