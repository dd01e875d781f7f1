//! Tests that spend their time on storage and on contract calls, for measuring speed.
contract;

abi Churn {
    #[storage(read, write)]
    fn shuffle(rounds: u64, accounts: u64) -> u64;

    fn successor(value: u64) -> u64;
}

storage {
    moves: u64 = 0,
    balances: StorageMap<u64, u64> = StorageMap {},
}

impl Churn for Contract {
    #[storage(read, write)]
    fn shuffle(rounds: u64, accounts: u64) -> u64 {
        let mut round = 0;
        while round < rounds {
            let account = round * 7919 % accounts;
            let balance = storage.balances.get(account).try_read().unwrap_or(0);
            storage.balances.insert(account, balance + round);
            storage.moves.write(storage.moves.read() + 1);
            round += 1;
        }
        storage.moves.read()
    }

    fn successor(value: u64) -> u64 {
        value + 1
    }
}

#[test]
fn storage_heavy() {
    assert(abi(Churn, CONTRACT_ID).shuffle(20_000, 3_000) == 20_000);
}

#[test]
fn call_heavy() {
    let mut value = 0;
    while value < 10_000 {
        value = abi(Churn, CONTRACT_ID).successor(value);
    }
}
