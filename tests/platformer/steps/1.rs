include!(concat!(env!("OUT_DIR"), "/1.rs"));
