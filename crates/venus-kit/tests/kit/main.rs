//! The kit through its public API, a module for each topic.

mod camera;
mod common;
mod controllers;
mod dialogue;
mod fades;
mod particles;
mod pathfinder;
mod paths;
#[cfg(feature = "app")]
mod pinned;
#[cfg(feature = "app")]
mod release_2;
#[cfg(feature = "app")]
mod screens;
mod tweens;
mod ui;
