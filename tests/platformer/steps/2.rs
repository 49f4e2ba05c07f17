include!(concat!(env!("OUT_DIR"), "/2.rs"));
