//! Tells whether xz's x86 filter would help.
//!
//! The filter turns the relative addresses of calls into absolute ones, so that calls of one function look alike.
//! That saves a seventh of a linked program. But it costs up to 7% on GPU code, and on static libraries, whose
//! addresses are all still zero.

const CALL: u8 = 0xe8;
const TABLE_LOG: u32 = 12;
/// A program has about one call in 60 bytes.
const MOST_BYTES_PER_CALL: usize = 1000;

pub fn filter_helps(raw: &[u8]) -> bool {
    let (mut relative, mut absolute) = (Repeats::default(), Repeats::default());
    for (position, bytes) in raw.array_windows::<5>().enumerate() {
        // The filter leaves alone what is no near call.
        if let [CALL, a, b, c, d @ (0x00 | 0xff)] = *bytes {
            let distance = u32::from_le_bytes([a, b, c, d]);
            relative.add(distance);
            absolute.add(distance.wrapping_add(position as u32));
        }
    }
    absolute.count > relative.count + raw.len() / MOST_BYTES_PER_CALL
}

/// Counts the addresses that were seen not long before.
struct Repeats {
    recent: [u32; 1 << TABLE_LOG],
    count: usize,
}

impl Default for Repeats {
    fn default() -> Self {
        Self { recent: [0; _], count: 0 }
    }
}

impl Repeats {
    fn add(&mut self, address: u32) {
        let slot = &mut self.recent[(address.wrapping_mul(0x9e37_79b1) >> (32 - TABLE_LOG)) as usize];
        self.count += usize::from(std::mem::replace(slot, address) == address);
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn calls_of_one_function(count: usize) -> Vec<u8> {
        (0..count as i32).flat_map(|n| [&[CALL][..], &(-5 * n).to_le_bytes()].concat()).collect()
    }

    #[test]
    fn only_linked_calls_are_filtered() {
        assert!(filter_helps(&calls_of_one_function(1000)));
        assert!(!filter_helps(&[CALL, 0, 0, 0, 0].repeat(1000)));
        assert!(!filter_helps(include_bytes!("x86.rs")));
    }
}
