
impl BufferReader {
    /// The called method's name, preceded by its length.
    pub fn from_first_parameter() -> Self { Self { ptr: frame_pointer_at(73) } }

    /// The called method's encoded arguments.
    pub fn from_second_parameter() -> Self { Self { ptr: frame_pointer_at(74) } }
}

impl AbiDecode for str {
    fn abi_decode(ref mut buffer: BufferReader) -> str {
        let size = buffer.read::<u64>();
        let start = buffer.ptr;
        buffer.ptr = start.add::<u8>(size);
        asm(parts: (start, size)) { parts: str }
    }
}

pub fn decode_first_param<T>() -> T where T: AbiDecode { decode_from_raw_ptr::<T>(frame_pointer_at(73)) }

/// Every call through an `abi(...)` cast becomes a call of this function.
pub fn contract_call<R, Args>(callee: b256, method: str, args: Args, coins: u64, asset: b256, gas: u64) -> R
where
    R: AbiDecode,
    Args: AbiEncode,
{
    let request = (callee, encode::<str>(method).ptr(), encode::<Args>(args).ptr());
    __contract_call(__addr_of(request), coins, asset, gas);
    decode_from_raw_ptr::<R>(asm() { ret: raw_ptr })
}
