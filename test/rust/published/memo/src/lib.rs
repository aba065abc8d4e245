extern crate spl_memo;
