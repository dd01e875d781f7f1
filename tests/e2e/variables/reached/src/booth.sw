library;

abi Booth {
    fn price(size: u64) -> u64;
    fn opens() -> u64;
    fn closes() -> u64;
}
