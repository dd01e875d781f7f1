// Hashes, signatures and operations on curves.
#include "common/tx/keccak.h"
#include "firmware-sim/crypto/bn254.h"
#include "firmware-sim/crypto/signature.h"
#include "firmware-sim/vm/ops.h"

enum { CURVE_BN254 };
enum { CURVE_ADD, CURVE_MULTIPLY };

enum panic_reason op_hash(struct vm *vm, const struct operands *in)
{
    TRY(vm_check_read(vm, in->b, in->c));
    const uint8_t *data = vm->memory + in->b;
    struct b256 digest =
        in->instruction.opcode == OP_S256 ? b256_sha256(data, in->c) : keccak256(data, in->c);
    return vm_write(vm, in->a, &digest, sizeof(digest));
}

enum panic_reason op_recover(struct vm *vm, const struct operands *in)
{
    struct b256 digest;
    TRY(vm_check_read(vm, in->b, SIGNATURE_SIZE));
    TRY(vm_read_b256(vm, in->c, &digest));
    uint8_t key[PUBLIC_KEY_SIZE] = {0};
    bool recovered = in->instruction.opcode == OP_ECK1
                         ? recover_secp256k1(vm->memory + in->b, &digest, key)
                         : recover_secp256r1(vm->memory + in->b, &digest, key);
    TRY(vm_write(vm, in->a, key, sizeof(key)));
    vm->now.reg[REG_ERROR] = !recovered;
    return PANIC_NONE;
}

enum panic_reason op_ed19(struct vm *vm, const struct operands *in)
{
    struct b256 key;
    TRY(vm_read_b256(vm, in->a, &key));
    TRY(vm_check_read(vm, in->b, SIGNATURE_SIZE));
    TRY(vm_check_read(vm, in->c, in->d));
    vm->now.reg[REG_ERROR] = !verify_ed25519(&key, vm->memory + in->b, vm->memory + in->c, in->d);
    return PANIC_NONE;
}

static enum panic_reason read_g1(const struct vm *vm, uint64_t address, struct bn254_point *ret)
{
    TRY(vm_check_read(vm, address, BN254_G1_SIZE));
    return bn254_read_g1(vm->memory + address, ret) ? PANIC_NONE
                                                    : PANIC_INVALID_ELLIPTIC_CURVE_POINT;
}

static enum panic_reason read_g2(const struct vm *vm, uint64_t address, struct bn254_point *ret)
{
    TRY(vm_check_read(vm, address, BN254_G2_SIZE));
    return bn254_read_g2(vm->memory + address, ret) ? PANIC_NONE
                                                    : PANIC_INVALID_ELLIPTIC_CURVE_POINT;
}

enum panic_reason op_ecop(struct vm *vm, const struct operands *in)
{
    if (in->b != CURVE_BN254)
        return PANIC_UNSUPPORTED_CURVE_ID;
    if (in->c > CURVE_MULTIPLY)
        return PANIC_UNSUPPORTED_OPERATION_TYPE;
    struct bn254_point point, other;
    struct b256 scalar;
    TRY(read_g1(vm, in->d, &point));
    if (in->c == CURVE_ADD) {
        TRY(read_g1(vm, in->d + BN254_G1_SIZE, &other));
        bn254_add(&point, &other, NULL);
    } else {
        TRY(vm_read_b256(vm, in->d + BN254_G1_SIZE, &scalar));
        point = bn254_multiply(&point, fp_number(scalar.bytes));
    }
    uint8_t result[BN254_G1_SIZE];
    bn254_write_g1(&point, result);
    return vm_write(vm, in->a, result, sizeof(result));
}

enum panic_reason op_epar(struct vm *vm, const struct operands *in)
{
    TRY(check_destination(in->instruction.a));
    if (in->b != CURVE_BN254)
        return PANIC_UNSUPPORTED_OPERATION_TYPE;
    struct bn254_product product;
    bn254_product_init(&product);
    for (uint64_t i = 0; i < in->c; i++) {
        struct bn254_point g1, g2;
        uint64_t address = in->d + i * (BN254_G1_SIZE + BN254_G2_SIZE);
        TRY(read_g1(vm, address, &g1));
        TRY(read_g2(vm, address + BN254_G1_SIZE, &g2));
        bn254_product_add(&product, &g1, &g2);
    }
    return vm_set_result(vm, in->instruction.a, bn254_product_is_one(&product));
}
