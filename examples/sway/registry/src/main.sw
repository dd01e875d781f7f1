//! Sells names. It uses each of the library's types, and builds with every forc from 0.61 on.
contract;

use std::{bytes::Bytes, hash::*, string::String, u128::U128};
use std::storage::{storage_string::*, storage_vec::*};

configurable {
    PRICE_PER_BYTE: u64 = 30,
}

struct Sale {
    buyer: Identity,
    price: u64,
}

struct Books {
    count: u64,
    refunds: StorageMap<[u64; 2], bool>,
}

enum RegistryError {
    Taken: Identity,
}

storage {
    revenue: U128 = U128::from((0, 0)),
    motto: StorageString = StorageString {},
    owners: StorageMap<b256, Identity> = StorageMap {},
    spent: StorageMap<Identity, u64> = StorageMap {},
    sales: StorageVec<Sale> = StorageVec {},
    books: Books = Books { count: 0, refunds: StorageMap {} },
    tips in 0x0000000000000000000000000000000000000000000000000000000000000071: StorageMap<(Address, u64), u64> = StorageMap {},
}

abi Registry {
    #[storage(read, write)]
    fn register(name: String, buyer: Identity) -> u64;
    #[storage(read, write)]
    fn refund(index: u64, wallet: Address);
    #[storage(read)]
    fn owner_of(name: String) -> Identity;
}

fn price_of(letters: Bytes) -> u64 {
    let mut price = 0;
    let mut at = 0;
    while at < letters.len() {
        price += PRICE_PER_BYTE;
        at += 1;
    }
    price
}

#[inline(never)]
#[storage(read, write)]
fn book(buyer: Identity, price: u64) {
    let revenue = storage.revenue.read() + U128::from((0, price));
    storage.revenue.write(revenue);
    storage.spent.insert(buyer, storage.spent.get(buyer).try_read().unwrap_or(0) + price);
    storage.sales.push(Sale { buyer, price });
}

impl Registry for Contract {
    #[storage(read, write)]
    fn register(name: String, buyer: Identity) -> u64 {
        require(storage.owners.get(sha256(name)).try_read().is_none(), RegistryError::Taken(buyer));
        let letters = name.as_bytes();
        let price = price_of(letters);
        storage.owners.insert(sha256(name), buyer);
        storage.motto.write_slice(name);
        book(buyer, price);
        log(Sale { buyer, price });
        price
    }

    #[storage(read, write)]
    fn refund(index: u64, wallet: Address) {
        let price = storage.sales.get(index).unwrap().read().price;
        storage.books.refunds.insert([index, price], true);
        storage.tips.insert((wallet, index), 5);
        storage.revenue.write(storage.revenue.read() - U128::from((0, price)));
    }

    #[storage(read)]
    fn owner_of(name: String) -> Identity {
        storage.owners.get(sha256(name)).try_read().expect("no such name")
    }
}

const WALLET: b256 = 0x00000000000000000000000000000000000000000000000000000000000a11ce;

fn buy(id: b256, name: str) -> u64 {
    abi(Registry, id).register(String::from_ascii_str(name), Identity::Address(Address::from(WALLET)))
}

#[test]
fn sells_and_refunds() {
    assert_eq(buy(CONTRACT_ID, "fuel"), 120);
    assert_eq(buy(CONTRACT_ID, "sway.sw"), 210);
    abi(Registry, CONTRACT_ID).refund(1, Address::from(WALLET));
    assert(abi(Registry, CONTRACT_ID).owner_of(String::from_ascii_str("fuel")).is_address());
}

#[test(should_revert = "18446744073709486080")]
fn a_name_sells_once() {
    let _ = buy(CONTRACT_ID, "fuel") + buy(CONTRACT_ID, "fuel");
}

/// Fails on purpose, in `expect`.
#[test]
fn fails_on_an_unknown_name() {
    let _ = abi(Registry, CONTRACT_ID).owner_of(String::from_ascii_str("none"));
}

/// Fails on purpose: the second refund takes the revenue below zero.
#[test]
fn fails_refunding_twice() {
    let _ = buy(CONTRACT_ID, "fuel");
    abi(Registry, CONTRACT_ID).refund(0, Address::from(WALLET));
    abi(Registry, CONTRACT_ID).refund(0, Address::from(WALLET));
}
