//! Runs the code of `tally` on its own storage.
contract;

storage {
    target: b256 = tally::CONTRACT_ID,
    forwarded: u64 = 0,
}

abi Proxy {
    #[storage(read)]
    fn uncounted();
}

abi Tally {
    #[storage(read, write)]
    fn add(amount: u64) -> u64;
}

/// Loads the code over the stack, and jumps to it.
#[inline(never)]
fn forward(target: b256) -> ! {
    asm(target: target, start, used, size, word) {
        move start ssp;
        sub used sp start;
        csiz size target;
        cfs used;
        ldc target zero size i0;
        movi word i8;
        aloc word;
        sw hp start i0;
    }
    __jmp_mem()
}

impl Proxy for Contract {
    #[storage(read)]
    fn uncounted() {
        forward(storage.target.read());
    }
}

#[fallback]
#[storage(read, write)]
fn fallback() {
    storage.forwarded.write(storage.forwarded.read() + 1);
    forward(storage.target.read())
}

#[test]
fn adds_on_its_own_storage() {
    let direct = abi(Tally, tally::CONTRACT_ID).add(50);
    let first = abi(Tally, CONTRACT_ID).add(8);
    let second = abi(Tally, CONTRACT_ID).add(9);
    assert_eq(direct + first + second, 75);
}

#[test]
fn fails_behind_the_proxy() {
    let _ = abi(Tally, CONTRACT_ID).add(100);
}
