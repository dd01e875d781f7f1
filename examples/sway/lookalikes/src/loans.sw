//! All of this has the same code as something in main.sw.
library;

pub fn check_ceiling(debt: u64, ceiling: u64) -> u64 {
    require(debt <= ceiling, debt);
    let headroom = ceiling - debt;
    log(headroom);
    headroom * 3 / 7
}

pub fn book_loan(principal: u64) -> u64 {
    let now = check_ceiling(principal, 1000);
    let later = check_ceiling(principal + now, 2000);
    log(later);
    now + later
}
