mod addressed;
mod changes;
#[path = "../engine/common.rs"]
#[allow(dead_code, unused_imports)]
mod common;
mod disjoint;
mod ordering;
mod plugins;
mod relations;
mod required;
mod setting_resources;
mod states;
mod timers;
