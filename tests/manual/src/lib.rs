//! Each page's code is a doctest. The tutorials have tests of their own, `tests/tutorial.rs` and
//! `tests/platformer`.
#![cfg(doctest)]

macro_rules! pages {
    ($($page:ident)*) => {$(
        #[doc = include_str!(concat!("../../../docs/", stringify!($page), ".md"))]
        mod $page {}
    )*};
}

pages!(controls data drawing editor entities events history networking performance physics plugins);
pages!(changes levels relations rules saving schemas states subsystems tiles timers);
pages!(app importing ldtk online recipes sound storage testing tiled);
pages!(cameras characters dialogue menus particles pathfinding text tweens);

#[doc = include_str!("../../../docs/rigid-bodies.md")]
mod rigid_bodies {}

#[doc = include_str!("../../../docs/sprite-sheets.md")]
mod sprite_sheets {}

#[doc = include_str!("../../../README.md")]
mod readme {}
