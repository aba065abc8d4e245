//! A program on `std` alone, with its allocator and its report of a panic. The data is three
//! numbers: a case, and its operands.

mod cases;

extern "C" {
    fn sol_set_return_data(data: *const u8, length: usize);
}

#[no_mangle]
#[allow(non_upper_case_globals)]
pub static security_txt: &str = "=======BEGIN SECURITY.TXT V1=======\0";

#[no_mangle]
pub extern "C" fn entrypoint(_: *const u8, &[case, a, b]: &[u64; 3]) -> u64 {
    let answer = match case {
        100 => (a + b).to_string(),
        101 => panic!("a literal, as the 2018 edition passes it"),
        102 => vec![1u8; a as usize].len().to_string() + &format!("{:?}", vec![b; a as usize]),
        103 => {
            println!("{} and {}", a, b);
            eprintln!("to the log too");
            format!("{:?}", std::fs::read("file").map_err(|error| error.kind()))
        }
        104 => (0..a).map(|_| std::hint::black_box(vec![1u8; 8000]).len()).sum::<usize>().to_string(),
        _ => cases::CASES[case as usize](a, b),
    };
    unsafe { sol_set_return_data(answer.as_ptr(), answer.len()) };
    0
}
