//! A tour of the standard library. Each case gives the same text here as in a native build.

use std::cell::Cell;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet, VecDeque};
use std::error::Error;
use std::io::{Cursor, Read, Write};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

pub const CASES: &[fn(u64, u64) -> String] = &[
    integers, wide, floats, maths, text, sorting, maps, queues, traits, statics, streams,
];

fn integers(a: u64, b: u64) -> String {
    let (x, y) = (a as i64, b as i64);
    format!(
        "{:#x} {:>+22} {:010b} {:e} {:?} {:?} {:?} {:?} {} {} {} {} {:?} {}",
        a,
        x,
        a as u8,
        b,
        x.checked_div(y),
        (x as i32).checked_rem_euclid(y as i32),
        a.checked_mul(b),
        (x as i16).overflowing_mul(y as i16),
        x.saturating_mul(y),
        a.rotate_left(b as u32).reverse_bits(),
        a.leading_zeros() + b.count_ones(),
        a.isqrt(),
        a.checked_ilog10(),
        (a as u32).wrapping_pow(b as u32 % 50),
    )
}

fn wide(a: u64, b: u64) -> String {
    let big = u128::from(a) << 64 | u128::from(b);
    let product = u128::from(a) * u128::from(b);
    format!(
        "{} {:x} {:?} {:?} {:?} {:?} {} {} {:?} {:?}",
        big,
        product,
        big.checked_div(product),
        (big as i128).checked_rem(-i128::from(a)),
        big.overflowing_mul(u128::from(b)),
        (big as i128).checked_mul(i128::from(b as i8)),
        (big as i128) >> (b % 128),
        big.swap_bytes().isqrt(),
        big as f64,
        product.to_string().parse::<i128>(),
    )
}

fn floats(a: u64, b: u64) -> String {
    let (x, y) = (f64::from_bits(a), b as f64 / 7.0);
    format!(
        "{:e} {:.3} {:?} {:?} {} {} {:?} {:?} {:?}",
        x,
        y,
        (x * y) as f32,
        y.sqrt().mul_add(x, 0.5),
        x as i64,
        y as u128,
        y.round() % 1000.0,
        x.partial_cmp(&y),
        format!("{}.{}e-5", a, b).parse::<f64>(),
    )
}

/// Maths libraries differ in the last digits.
fn maths(a: u64, b: u64) -> String {
    let (x, y) = ((a % 1000) as f64 / 100.0 + 0.5, (b % 100) as f64 / 30.0);
    let results = [x.powf(y), x.ln(), y.exp(), x.sin(), y.atan2(x), x.cbrt(), x.powi(b as i32 & 3)];
    format!("{:.8?} {:.2}", results, (x as f32).log10())
}

fn text(a: u64, b: u64) -> String {
    let sentence = format!("Größe {} über\t{} ǅ 🪙", a, b);
    let words: Vec<_> = sentence.split_whitespace().rev().collect();
    format!(
        "{:?} {:*^60} {:?} {:?} {:?}",
        sentence.to_uppercase(),
        words.join("/").replace('1', "one"),
        sentence.find("über"),
        String::from_utf8_lossy(&a.to_le_bytes()),
        std::str::from_utf8(&b.to_be_bytes()).is_ok(),
    )
}

fn scatter(a: u64, b: u64) -> impl Iterator<Item = u16> {
    (0..40u64).map(move |i| (a.wrapping_add(i).wrapping_mul(b | 0x9e37_79b9) >> 9) as u16 % 300)
}

fn sorting(a: u64, b: u64) -> String {
    let mut stable: Vec<_> = scatter(a, b).collect();
    let mut unstable = stable.clone();
    stable.sort_by_key(|item| item % 10);
    unstable.sort_unstable();
    unstable.dedup();
    format!("{:?} {:?} {:?}", stable, unstable, unstable.binary_search(&150))
}

fn maps(a: u64, b: u64) -> String {
    let mut counts = HashMap::new();
    for item in scatter(a, b) {
        *counts.entry((item % 17).to_string()).or_insert(0) += 1;
    }
    counts.remove("3");
    let distinct: HashSet<_> = scatter(a, b).collect();
    format!("{:?} {}", counts.iter().collect::<BTreeMap<_, _>>(), distinct.len())
}

fn queues(a: u64, b: u64) -> String {
    let mut heap: BinaryHeap<_> = scatter(a, b).collect();
    let mut queue: VecDeque<_> = (0..9).filter_map(|_| heap.pop()).collect();
    queue.rotate_left(a as usize % 9);
    queue.push_front(b as u16);
    format!("{:#?}", queue)
}

fn traits(a: u64, b: u64) -> String {
    fn narrow(value: u64) -> Result<u8, Box<dyn Error>> {
        Ok(std::convert::TryFrom::try_from(value.to_string().parse::<u32>()?)?)
    }
    let shared = Rc::new(Cell::new(a));
    let other = Rc::clone(&shared);
    let steps: [Box<dyn Fn(u64) -> u64>; 2] =
        [Box::new(move |x| other.replace(x)), Box::new(|x| x ^ b)];
    let result = steps.iter().cycle().take(a as usize % 5).fold(b, |x, step| step(x));
    format!("{} {} {:?}", result, shared.get(), narrow(b).map_err(|error| error.to_string()))
}

fn statics(a: u64, b: u64) -> String {
    static COUNTER: AtomicU64 = AtomicU64::new(5);
    static FIRST: OnceLock<u64> = OnceLock::new();
    #[used]
    static UNREAD: [u8; 3] = [1, 2, 3];
    thread_local!(static LOCAL: Cell<u64> = Cell::new(9));
    let guarded = Arc::new(Mutex::new(a));
    *guarded.lock().unwrap() ^= COUNTER.fetch_xor(b, Ordering::SeqCst) ^ LOCAL.replace(b);
    FIRST.get_or_init(|| a);
    format!("{:?} {:?} {} {}", guarded, COUNTER, FIRST.get_or_init(|| b), LOCAL.get())
}

fn streams(a: u64, b: u64) -> String {
    let mut room = [0; 24];
    let written = write!(&mut room[..], "{}-{}", a, b);
    let mut read = [0; 16];
    let result = Cursor::new(&room[..a as usize % 24]).read_exact(&mut read);
    format!("{:?} {:?} {:?}", written, result.map(|_| read), room)
}
