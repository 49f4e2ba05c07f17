include!(concat!(env!("OUT_DIR"), "/3.rs"));
