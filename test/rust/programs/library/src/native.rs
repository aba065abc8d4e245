//! Prints the answer of one case, on the host.

mod cases;

fn main() {
    let numbers: Vec<u64> = std::env::args().skip(1).map(|text| text.parse().unwrap()).collect();
    print!("{}", cases::CASES[numbers[0] as usize](numbers[1], numbers[2]));
}
