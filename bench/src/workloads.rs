//! The list of workloads, with the comparisons and target ratios of each.

mod add_remove;
pub mod changes;
pub mod churn;
mod declared;
pub mod events;
mod frame;
mod layers;
mod lookup;
mod moving;
mod pairs;
mod rules;
mod saving;
mod snapshot;
mod spawning;
mod threads;
pub mod timers;

use crate::harness::{BEVY, Case, HECS, PEERS, Row, VEC, VENUS, Workload, row};

pub fn all() -> Vec<Workload> {
    let workload = |name, cases: fn() -> Vec<Case>, samples, rows: Vec<Row>| Workload {
        name,
        cases,
        samples,
        rows,
    };
    let only = |their_variant, row| Row { their_variant, ..row };
    let untargeted = |row| Row { target: None, ..row };
    vec![
        workload(
            "game frame",
            frame::cases,
            10,
            vec![
                only("usual", row("10 frames of a whole game", "each", PEERS, 1.5)),
                only("tuned", row("10 frames of a whole game", "each", PEERS, 1.5)),
            ],
        ),
        workload(
            "move 10k",
            || moving::cases(10_000),
            200,
            vec![
                row("move 10k, `for_each`", "for_each", PEERS, 0.95),
                row("move 10k, slices", "slices", PEERS, 0.95),
                only("loop", row("move 10k, `for` loop", "loop", PEERS, 1.0)),
                untargeted(row("move 10k, `for_each`", "for_each", &[VEC], 0.0)),
            ],
        ),
        workload(
            "move 1M",
            || moving::cases(1_000_000),
            12,
            vec![
                row("move 1M, `for_each`", "for_each", PEERS, 0.95),
                row("move 1M, slices", "slices", PEERS, 0.95),
                only("loop", row("move 1M, `for` loop", "loop", PEERS, 1.0)),
            ],
        ),
        workload(
            "layers",
            layers::cases,
            20,
            vec![
                row("100k on 8 layers", "layers", PEERS, 10.0),
                untargeted(row("100k on 8 layers", "layers", &[layers::SEPARATE_WORLDS], 0.0)),
            ],
        ),
        workload(
            "small tables",
            moving::small_tables,
            100,
            vec![
                row("26 tables of 20, 100 ticks", "for_each", PEERS, 0.9),
                untargeted(row("26 tables of 20, 100 ticks", "for_each", &[HECS, BEVY], 0.0)),
            ],
        ),
        workload(
            "spawn singly",
            spawning::singly,
            40,
            vec![row("spawn 10k, singly", "spawn", PEERS, 1.5)],
        ),
        workload(
            "spawn batch",
            spawning::batch,
            40,
            vec![row("spawn 10k, as a batch", "batch", PEERS, 1.5)],
        ),
        workload(
            "churn",
            || churn::cases(false),
            15,
            vec![
                row("100k particles, 10% replaced", "in bulk", PEERS, 1.5),
                untargeted(row("the same, by single calls", "singly", PEERS, 0.0)),
            ],
        ),
        workload(
            "churn at random",
            || churn::cases(true),
            15,
            vec![untargeted(row("the same, with random lifetimes", "in bulk", PEERS, 0.0))],
        ),
        workload(
            "add and remove",
            add_remove::cases,
            20,
            vec![
                row("add, then remove, on 10k", "dense", &[HECS, BEVY], 1.5),
                row("the same, with a sparse component", "sparse", PEERS, 0.8),
            ],
        ),
        workload(
            "get by id",
            lookup::cases,
            20,
            vec![
                only("single", row("get 100k by id, single calls", "single", PEERS, 1.0)),
                only("view", row("get 100k by id, through a view", "view", PEERS, 1.0)),
                only(
                    "view",
                    untargeted(row("get 100k by id, through a view", "view", &[HECS, BEVY], 0.0)),
                ),
            ],
        ),
        workload(
            "events",
            events::cases,
            15,
            vec![
                row("100k events to two batch handlers", "batches", PEERS, 1.0),
                untargeted(row("100k events to two handlers", "handlers", PEERS, 0.0)),
                untargeted(row(
                    "100k events to two handlers",
                    "handlers",
                    &[events::CROSSBEAM],
                    0.0,
                )),
            ],
        ),
        workload(
            "changed, finding",
            changes::find,
            20,
            vec![row("find the 1% of 100k that have changed", "for_each", &[BEVY], 1.0)],
        ),
        workload(
            "changed, with the writes",
            changes::write_and_find,
            20,
            vec![
                row("change 1% of 100k through a view, and find them", "view", &[BEVY], 1.0),
                row("change 1% of 100k by single calls, and find them", "single", &[BEVY], 1.0),
            ],
        ),
        workload(
            "tracked sweep",
            changes::sweep,
            5,
            vec![untargeted(row("move 100k of a tracked type", "for_each", &[BEVY], 0.0))],
        ),
        workload(
            "timers",
            || timers::cases(false),
            20,
            vec![untargeted(row("100 ticks with 100k waiting timers", "waiting", &[VENUS], 0.0))],
        ),
        workload(
            "timers with history",
            || timers::cases(true),
            20,
            vec![untargeted(row("the same, with history", "waiting", &[VENUS], 0.0))],
        ),
        workload(
            "snapshot",
            snapshot::cases,
            40,
            vec![row("snapshot and restore 10k", "reused", PEERS, 3.0)],
        ),
        workload(
            "save",
            saving::save::<saving::Creatures>,
            2,
            vec![
                row("save 100k, without reading back", "unchecked", &[HECS], 1.3),
                row("save 100k, reading back", "read back", &[HECS], 0.55),
            ],
        ),
        workload(
            "load",
            saving::load::<saving::Creatures>,
            2,
            vec![
                row("load 100k", "deserialize", &[HECS], 1.0),
                untargeted(row("load 100k, edited by hand", "edited", &[HECS], 0.0)),
            ],
        ),
        workload(
            "save strings",
            saving::save::<saving::Villagers>,
            2,
            vec![
                untargeted(row(
                    "save 100k with enums, strings and lists, without reading back",
                    "unchecked",
                    &[HECS],
                    0.0,
                )),
                untargeted(row(
                    "save 100k with enums, strings and lists, reading back",
                    "read back",
                    &[HECS],
                    0.0,
                )),
            ],
        ),
        workload(
            "load strings",
            saving::load::<saving::Villagers>,
            2,
            vec![untargeted(row(
                "load 100k with enums, strings and lists",
                "deserialize",
                &[HECS],
                0.0,
            ))],
        ),
        workload(
            "declared walk",
            declared::iterate,
            20,
            vec![row("move 100k by declared fields", "declared", &[VENUS], 0.5)],
        ),
        workload(
            "declared by id",
            declared::by_id,
            20,
            vec![row("change 100k declared fields by id", "declared", &[VENUS], 0.5)],
        ),
        workload(
            "threads",
            threads::cases,
            5,
            vec![row("heavy work on 10k, in parallel", "parallel", &[VENUS], 1.6)],
        ),
        workload(
            "pairs",
            pairs::cases,
            20,
            vec![row("pairs among 10k moving boxes, 1% huge", "bands", &[pairs::PARRY], 1.3)],
        ),
        workload(
            "rules",
            rules::cases,
            5,
            vec![row("two heavy rules on 10k, on 2 threads", "2 threads", &[VENUS], 1.6)],
        ),
    ]
}
