script;

struct Claim {
    owner: u64,
    amount: u64,
}

#[inline(never)]
fn checked(claim: Claim) -> Option<u64> {
    if claim.amount > 9 { Some(claim.amount) } else { None }
}

#[inline(never)]
fn stamp(claim: Claim) -> Claim {
    Claim { owner: claim.owner + 1, amount: claim.amount }
}

#[inline(never)]
fn refund(claim: Claim) -> u64 {
    stamp(claim).owner
}

#[inline(never)]
fn leaves_through_a_caller(claim: Claim) -> u64 {
    let amount = match checked(claim) {
        Some(value) => value,
        None => {
            let refunded = refund(claim);
            return refunded;
        }
    };
    let stamped = stamp(claim);
    stamped.owner + amount
}

#[inline(never)]
fn leaves_through_the_same(claim: Claim) -> u64 {
    let amount = match checked(claim) {
        Some(value) => value,
        None => {
            let refused = stamp(claim);
            return refused.amount;
        }
    };
    let stamped = stamp(claim);
    stamped.owner + amount
}

struct Pair {
    first: Claim,
    second: Claim,
}

#[inline(never)]
fn fills_out_of_order(one: Claim, other: Claim) -> Pair {
    Pair {
        second: stamp(other),
        first: stamp(one),
    }
}

#[inline(always)]
fn restamp(claim: Claim) -> Claim {
    stamp(claim)
}

#[inline(never)]
fn doubled(claim: Claim) -> Claim {
    Claim { owner: claim.owner, amount: claim.amount * 2 }
}

#[inline(never)]
fn wraps_then_calls(claim: Claim) -> Pair {
    Pair {
        first: restamp(claim),
        second: stamp(doubled(claim)),
    }
}

fn main(owner: u64, amount: u64) -> u64 {
    let claim = Claim { owner, amount };
    let pair = fills_out_of_order(claim, doubled(claim));
    leaves_through_a_caller(pair.first) + leaves_through_the_same(wraps_then_calls(claim).second)
}
