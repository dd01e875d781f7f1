//! Each method fails inside the standard library, or in a way that looks as if it did.
contract;

use std::{storage::storage_vec::*, u128::U128};

enum Refusal {
    Closed: (),
    Late: (),
}

enum Only {
    One: (),
}

storage {
    owed: StorageMap<u64, u64> = StorageMap {},
    queue: StorageVec<u64> = StorageVec {},
}

fn sevens(count: u64) -> Vec<u64> {
    let mut list = Vec::new();
    while list.len() < count {
        list.push(7);
    }
    list
}

#[inline(never)]
fn half(number: u64) -> Option<u64> {
    if number % 2 == 0 { Some(number / 2) } else { None }
}

#[inline(never)]
fn open(hour: u64) -> Result<u64, Refusal> {
    let hour = hour % 24;
    if hour > 2 { Err(Refusal::Late) } else { Ok(hour) }
}

impl Contract {
    fn set(n: u64) {
        let mut list = sevens(2);
        list.set(n, 1);
    }

    fn walk(n: u64) -> u64 {
        let list = sevens(n);
        let mut sum = 0;
        let mut i = 0;
        while i < 100 {
            sum += list.get(i).unwrap();
            i += 1;
        }
        sum
    }

    fn keep(n: u64) -> u64 {
        let list = sevens(2);
        let far = list.get(n);
        let near = list.get(1);
        near.unwrap() + far.unwrap()
    }

    fn replace(n: u64) -> u64 {
        let mut found = sevens(2).get(1);
        if n > 0 {
            found = half(n);
        }
        found.unwrap()
    }

    fn halve(n: u64) -> u64 {
        half(n)
            // A comment between the two.
            .expect("even")
    }

    fn enter(n: u64) -> u64 {
        open(n).unwrap()
    }

    fn refuse(_n: u64) -> u64 {
        let answer: Result<u64, Only> = Err(Only::One);
        answer.unwrap()
    }

    fn subtract(n: u64) -> bool {
        U128::from((0, n)) - U128::from((1, 0)) == U128::from((0, 0))
    }

    fn narrow(n: u64) -> u64 {
        U128::from((1, n)).as_u64().unwrap()
    }

    fn compare(n: u64) {
        assert(n.as_u256() == 3);
    }

    #[storage(read, write)]
    fn nth(n: u64) -> u64 {
        storage.queue.push(4);
        storage.queue.push(9);
        storage.queue.get(n).unwrap().read()
    }

    #[storage(read, write)]
    fn settle(n: u64) -> u64 {
        storage.owed.insert(5, 1);
        let _ = storage.owed.remove(5);
        storage.owed.get(n).read()
    }

    fn imitate(n: u64) {
        log(n);
        revert(n);
    }

    fn choose(refusal: Refusal) -> bool {
        log(0);
        match refusal {
            Refusal::Closed => true,
            Refusal::Late => false,
        }
    }
}
