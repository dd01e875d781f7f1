// Accesses to memory that is not there or is another's, and growth for which there is no room.
#include "host/failure/vm_operands.h"

enum direction { READS, WRITES };

enum { FIXED = -1, MOST_ACCESSES = 4 };

// A range that an instruction uses: `size` bytes, times an operand unless that is FIXED.
static const struct memory_operand {
    uint8_t opcode, direction, address;
    int8_t count;
    uint8_t size;
} memory_operands[] = {
    {OP_MCL, WRITES, OPERAND_A, OPERAND_B, 1},   {OP_MCLI, WRITES, OPERAND_A, OPERAND_B, 1},
    {OP_MCP, WRITES, OPERAND_A, OPERAND_C, 1},   {OP_MCP, READS, OPERAND_B, OPERAND_C, 1},
    {OP_MCPI, WRITES, OPERAND_A, OPERAND_C, 1},  {OP_MCPI, READS, OPERAND_B, OPERAND_C, 1},
    {OP_MEQ, READS, OPERAND_B, OPERAND_D, 1},    {OP_MEQ, READS, OPERAND_C, OPERAND_D, 1},
    {OP_RETD, READS, OPERAND_A, OPERAND_B, 1},   {OP_LOGD, READS, OPERAND_C, OPERAND_D, 1},
    {OP_CALL, READS, OPERAND_A, FIXED, 48},      {OP_CALL, READS, OPERAND_C, FIXED, 32},
    {OP_BAL, READS, OPERAND_B, FIXED, 32},       {OP_BAL, READS, OPERAND_C, FIXED, 32},
    {OP_MINT, READS, OPERAND_B, FIXED, 32},      {OP_BURN, READS, OPERAND_B, FIXED, 32},
    {OP_TR, READS, OPERAND_A, FIXED, 32},        {OP_TR, READS, OPERAND_C, FIXED, 32},
    {OP_TRO, READS, OPERAND_A, FIXED, 32},       {OP_TRO, READS, OPERAND_D, FIXED, 32},
    {OP_SMO, READS, OPERAND_B, OPERAND_C, 1},    {OP_SMO, READS, OPERAND_A, FIXED, 32},
    {OP_BHSH, WRITES, OPERAND_A, FIXED, 32},     {OP_CB, WRITES, OPERAND_A, FIXED, 32},
    {OP_CCP, READS, OPERAND_B, FIXED, 32},       {OP_CCP, WRITES, OPERAND_A, OPERAND_D, 1},
    {OP_CROO, WRITES, OPERAND_A, FIXED, 32},     {OP_CROO, READS, OPERAND_B, FIXED, 32},
    {OP_CSIZ, READS, OPERAND_B, FIXED, 32},      {OP_BSIZ, READS, OPERAND_B, FIXED, 32},
    {OP_BLDD, READS, OPERAND_B, FIXED, 32},      {OP_BLDD, WRITES, OPERAND_A, OPERAND_D, 1},
    {OP_S256, READS, OPERAND_B, OPERAND_C, 1},   {OP_S256, WRITES, OPERAND_A, FIXED, 32},
    {OP_K256, READS, OPERAND_B, OPERAND_C, 1},   {OP_K256, WRITES, OPERAND_A, FIXED, 32},
    {OP_ECK1, READS, OPERAND_B, FIXED, 64},      {OP_ECK1, READS, OPERAND_C, FIXED, 32},
    {OP_ECK1, WRITES, OPERAND_A, FIXED, 64},     {OP_ECR1, READS, OPERAND_B, FIXED, 64},
    {OP_ECR1, READS, OPERAND_C, FIXED, 32},      {OP_ECR1, WRITES, OPERAND_A, FIXED, 64},
    {OP_ED19, READS, OPERAND_A, FIXED, 32},      {OP_ED19, READS, OPERAND_B, FIXED, 64},
    {OP_ED19, READS, OPERAND_C, OPERAND_D, 1},   {OP_ECOP, WRITES, OPERAND_A, FIXED, 64},
    {OP_EPAR, READS, OPERAND_D, OPERAND_C, 192}, {OP_SRW, READS, OPERAND_C, FIXED, 32},
    {OP_SRWQ, READS, OPERAND_C, FIXED, 32},      {OP_SRWQ, WRITES, OPERAND_A, OPERAND_D, 32},
    {OP_SWW, READS, OPERAND_A, FIXED, 32},       {OP_SWWQ, READS, OPERAND_A, FIXED, 32},
    {OP_SWWQ, READS, OPERAND_C, OPERAND_D, 32},  {OP_SCWQ, READS, OPERAND_A, FIXED, 32},
    {OP_SCLR, READS, OPERAND_A, FIXED, 32},      {OP_SPLD, READS, OPERAND_B, FIXED, 32},
    {OP_SRDD, READS, OPERAND_B, FIXED, 32},      {OP_SRDD, WRITES, OPERAND_A, OPERAND_D, 1},
    {OP_SRDI, READS, OPERAND_B, FIXED, 32},      {OP_SRDI, WRITES, OPERAND_A, OPERAND_D, 1},
    {OP_SWRD, READS, OPERAND_A, FIXED, 32},      {OP_SWRD, READS, OPERAND_B, OPERAND_C, 1},
    {OP_SWRI, READS, OPERAND_A, FIXED, 32},      {OP_SWRI, READS, OPERAND_B, OPERAND_C, 1},
    {OP_SUPD, READS, OPERAND_A, FIXED, 32},      {OP_SUPD, READS, OPERAND_B, OPERAND_D, 1},
    {OP_SUPI, READS, OPERAND_A, FIXED, 32},      {OP_SUPI, READS, OPERAND_B, OPERAND_D, 1},
};

// Their immediate is an offset, in units of their size.
static const struct memory_operand loads_and_stores[] = {
    {OP_LB, READS, OPERAND_B, FIXED, 1},  {OP_SB, WRITES, OPERAND_A, FIXED, 1},
    {OP_LQW, READS, OPERAND_B, FIXED, 2}, {OP_SQW, WRITES, OPERAND_A, FIXED, 2},
    {OP_LHW, READS, OPERAND_B, FIXED, 4}, {OP_SHW, WRITES, OPERAND_A, FIXED, 4},
    {OP_LW, READS, OPERAND_B, FIXED, 8},  {OP_SW, WRITES, OPERAND_A, FIXED, 8},
};

struct access {
    enum direction direction;
    uint64_t address, size;
};

static uint64_t sum_or_most(uint64_t first, uint64_t second)
{
    return first + MIN(second, UINT64_MAX - first);
}

static struct access access_of(const struct inquiry *inquiry, struct memory_operand operand)
{
    uint64_t count = operand.count == FIXED ? 1 : inquiry_operand(inquiry, (unsigned)operand.count);
    return (struct access){operand.direction, inquiry_operand(inquiry, operand.address),
                           count > UINT64_MAX / operand.size ? UINT64_MAX : count * operand.size};
}

// In the order in which the VM checks them.
static size_t list_accesses(const struct inquiry *inquiry, struct access ret[MOST_ACCESSES])
{
    struct instruction failing = inquiry->instruction;
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(memory_operands); i++) {
        if (memory_operands[i].opcode == failing.opcode)
            ret[count++] = access_of(inquiry, memory_operands[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(loads_and_stores); i++) {
        if (loads_and_stores[i].opcode != failing.opcode)
            continue;
        struct access access = access_of(inquiry, loads_and_stores[i]);
        access.address = sum_or_most(access.address, failing.imm * access.size);
        ret[count++] = access;
    }
    if (!opcode_is_wide(failing.opcode))
        return count;
    unsigned size = wide_operand_size(failing.opcode);
    for (unsigned operand = OPERAND_B; operand <= OPERAND_D; operand++) {
        if (wide_operand_is_indirect(failing, operand))
            ret[count++] = (struct access){READS, inquiry_operand(inquiry, operand), size};
    }
    if (failing.opcode != OP_WDCM && failing.opcode != OP_WQCM)
        ret[count++] = (struct access){WRITES, inquiry_operand(inquiry, OPERAND_A), size};
    return count;
}

// The stack can be read as far as it has ever reached, which no register tells.
static bool is_allocated(const struct inquiry *inquiry, struct access access)
{
    uint64_t end = access.address + access.size, heap = inquiry->stop->registers[REG_HP];
    uint8_t last;
    return access.address >= heap || end == 0 ||
           (end <= heap && inquiry_read(inquiry, end - 1, &last, 1));
}

static bool is_the_cause(const struct inquiry *inquiry, struct access access)
{
    bool is_inside = sum_or_most(access.address, access.size) <= FUEL_MEMORY_SIZE;
    switch (inquiry->stop->panic_reason) {
    case PANIC_MEMORY_OVERFLOW:
        return !is_inside;
    case PANIC_MEMORY_OWNERSHIP:
        return access.direction == WRITES;
    default:
        return is_inside && !is_allocated(inquiry, access);
    }
}

static void detail_layout(struct inquiry *inquiry)
{
    const uint64_t *registers = inquiry->stop->registers;
    uint64_t heap_end = FUEL_MEMORY_SIZE;
    if (registers[REG_FP] != 0 &&
        !session_read_word(inquiry->session, registers[REG_FP] + CALL_FRAME_REGISTERS + 8 * REG_HP,
                           &heap_end))
        return;
    inquiry_add_detail(inquiry,
                       "this call's stack is 0x%" PRIx64 "..0x%" PRIx64 ", and its heap 0x%" PRIx64
                       "..0x%" PRIx64,
                       registers[REG_SSP], registers[REG_SP], registers[REG_HP], heap_end);
}

bool explain_access(struct inquiry *inquiry)
{
    struct access accesses[MOST_ACCESSES];
    size_t count = list_accesses(inquiry, accesses), i = 0;
    while (i < count && !is_the_cause(inquiry, accesses[i]))
        i++;
    if (i == count)
        return explain_stack_and_heap(inquiry);
    inquiry_say(inquiry, ": a %s of %" PRIu64 " byte%s at 0x%" PRIx64,
                accesses[i].direction == WRITES ? "write" : "read", accesses[i].size,
                accesses[i].size == 1 ? "" : "s", accesses[i].address);
    if (inquiry->stop->panic_reason == PANIC_MEMORY_OVERFLOW) {
        inquiry_say(inquiry, " goes past the end of the VM's memory, at 0x%x", FUEL_MEMORY_SIZE);
        return true;
    }
    inquiry_say(inquiry, " reaches memory that %s",
                inquiry->stop->panic_reason == PANIC_MEMORY_OWNERSHIP ? "this call does not own"
                                                                      : "was never allocated");
    detail_layout(inquiry);
    return true;
}

bool explain_overlap(struct inquiry *inquiry)
{
    if (inquiry->instruction.opcode != OP_MCP && inquiry->instruction.opcode != OP_MCPI)
        return false;
    uint64_t to = inquiry_operand(inquiry, OPERAND_A), from = inquiry_operand(inquiry, OPERAND_B);
    uint64_t size = inquiry_operand(inquiry, OPERAND_C);
    inquiry_say(inquiry,
                ": a copy of %" PRIu64 " bytes from 0x%" PRIx64 "..0x%" PRIx64 " to 0x%" PRIx64
                "..0x%" PRIx64 ", which overlap",
                size, from, from + size, to, to + size);
    return true;
}

bool explain_stack_and_heap(struct inquiry *inquiry)
{
    const uint64_t *registers = inquiry->stop->registers;
    uint8_t opcode = inquiry->instruction.opcode;
    bool pushes = opcode == OP_PSHL || opcode == OP_PSHH;
    bool pops = opcode == OP_POPL || opcode == OP_POPH;
    uint64_t size = inquiry_operand(inquiry, OPERAND_A);
    uint64_t room = registers[REG_HP] - registers[REG_SP];
    if (pushes || pops)
        size = WORD_SIZE * (uint64_t)__builtin_popcountll(size);
    if (pops || opcode == OP_CFS || opcode == OP_CFSI)
        inquiry_say(inquiry, ": it takes %" PRIu64 " bytes off a stack of %" PRIu64, size,
                    registers[REG_SP] - registers[REG_SSP]);
    else if (pushes || opcode == OP_CFE || opcode == OP_CFEI || opcode == OP_ALOC)
        inquiry_say(inquiry,
                    ": out of memory: it asks for %" PRIu64 " bytes of %s, and %" PRIu64
                    " are free",
                    size, opcode == OP_ALOC ? "heap" : "stack", room);
    else if (inquiry->stop->panic_reason == PANIC_MEMORY_GROWTH_OVERLAP)
        inquiry_say(inquiry,
                    ": out of memory: the code to load needs more than the %" PRIu64
                    " bytes that are free",
                    room);
    else
        return false;
    return true;
}
