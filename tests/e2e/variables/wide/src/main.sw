//! Assertions on 256-bit integers. The argument chooses the one that fails.
script;

fn main(choice: u64, limit: u256) -> u256 {
    let debt = limit << 70;
    if choice == 0 {
        assert(debt <= limit);
    } else if choice == 1 {
        require(limit > debt, choice);
    } else if choice == 2 {
        assert(debt == limit);
    }
    let late = debt + limit;
    late * late
}
