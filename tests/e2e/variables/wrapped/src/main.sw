script;

struct Weight {
    grams: u64,
}

impl PartialEq for Weight {
    fn eq(self, other: Self) -> bool {
        self.grams == other.grams
    }
}

struct Parcel {
    weight: Weight,
}

impl PartialEq for Parcel {
    fn eq(self, other: Self) -> bool {
        self.weight == other.weight
    }
}

fn weigh(grams: u64) {
    let sent = Parcel { weight: Weight { grams } };
    let received = Parcel { weight: Weight { grams: 250 } };
    assert(sent == received);
    assert(received.weight == sent.weight);
}

fn main(grams: u64) {
    weigh(grams);
}
