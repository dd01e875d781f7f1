//! A call that fills a map, a vector and the log with as many entries as it is asked to.
contract;

use std::storage::storage_vec::*;

struct Lot {
    price: u64,
    amount: u64,
    owner: b256,
}

abi Hoard {
    #[storage(read, write)]
    fn fill(count: u64) -> u64;
}

storage {
    total: u64 = 0,
    lots: StorageMap<u64, Lot> = StorageMap {},
    queue: StorageVec<u64> = StorageVec {},
}

impl Hoard for Contract {
    #[storage(read, write)]
    fn fill(count: u64) -> u64 {
        let mut lots = Vec::new();
        while lots.len() < count {
            let lot = Lot { price: lots.len() * 3, amount: 5, owner: b256::zero() };
            storage.lots.insert(lots.len(), lot);
            // Our small library writes all the slots of a vector up to the element.
            if lots.len() % 10 == 0 {
                storage.queue.push(lot.price);
            }
            lots.push(lot);
            log(lot.price);
        }
        let sum = add_up(lots);
        storage.total.write(sum);
        sum
    }
}

#[inline(never)]
fn add_up(lots: Vec<Lot>) -> u64 {
    let mut sum = 0;
    for lot in lots.iter() {
        sum += lot.price * lot.amount;
    }
    sum
}
