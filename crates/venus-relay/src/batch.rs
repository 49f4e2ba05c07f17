//! The binary frames. A batch is a run of packets, each with a header of three bytes: an address,
//! and the packet's length, low byte first. The address is the receiver's on the way to the relay,
//! and the sender's on the way from it.

pub const HEADER: usize = 3;
pub const MAX_PACKET: usize = 8 * 1024;

/// Appends a packet, unless it is too long or would take the batch beyond `bound` bytes.
pub fn push(batch: &mut Vec<u8>, bound: usize, address: u8, packet: &[u8]) {
    if packet.len() <= MAX_PACKET && batch.len() + HEADER + packet.len() <= bound {
        batch.push(address);
        batch.extend((packet.len() as u16).to_le_bytes());
        batch.extend(packet);
    }
}

/// Iterates over the addresses and packets, up to the first that is cut short.
pub fn packets(mut batch: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[address, low, high], rest) = batch.split_first_chunk()?;
        let (packet, rest) = rest.split_at_checked(u16::from_le_bytes([low, high]).into())?;
        batch = rest;
        Some((address, packet))
    })
}

/// Splits a batch between packets, into messages of at most `bound` bytes. A longer packet is a
/// message of its own.
pub fn messages(mut batch: &[u8], bound: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let mut sizes = packets(batch).map(|(_, packet)| HEADER + packet.len());
        let mut end = sizes.next()?;
        while let Some(size) = sizes.next().filter(|size| end + size <= bound) {
            end += size;
        }
        let (message, rest) = batch.split_at(end);
        batch = rest;
        Some(message)
    })
}
