//! Each workload, on every library, and the ratios that it is held to.

pub mod churn;
mod declared;
pub mod events;
mod layers;
mod look_up;
mod moving;
mod pairs;
mod reshape;
mod rules;
mod saving;
mod snapshot;
mod spawning;
mod threads;

use crate::harness::{BEVY, Entrant, HECS, PEERS, Row, SPARSEY, VEC, VENUS, Workload, row};

pub fn all() -> Vec<Workload> {
    let workload = |name, entrants: fn() -> Vec<Entrant>, samples, rows: Vec<Row>| Workload {
        name,
        entrants,
        samples,
        rows,
    };
    let only = |their_form, row| Row { their_form, ..row };
    let untargeted = |row| Row { target: None, ..row };
    vec![
        workload(
            "move 10k",
            || moving::entrants(10_000),
            200,
            vec![
                row("move 10k, `for_each`", "for_each", PEERS, 0.95),
                row("move 10k, slices", "slices", PEERS, 0.95),
                only("loop", row("move 10k, `for` loop", "loop", PEERS, 1.2)),
                untargeted(row("move 10k, `for_each`", "for_each", &[VEC], 0.0)),
            ],
        ),
        workload(
            "move 1M",
            || moving::entrants(1_000_000),
            12,
            vec![
                row("move 1M, `for_each`", "for_each", PEERS, 0.95),
                row("move 1M, slices", "slices", PEERS, 0.95),
                only("loop", row("move 1M, `for` loop", "loop", PEERS, 1.2)),
            ],
        ),
        workload(
            "layers",
            layers::entrants,
            20,
            vec![
                row("100k on 8 layers", "layers", PEERS, 10.0),
                untargeted(row("100k on 8 layers", "layers", &[layers::APART], 0.0)),
            ],
        ),
        workload(
            "small tables",
            moving::small_tables,
            100,
            vec![row("26 tables of 20, 100 ticks", "for_each", &[HECS], 1.2)],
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
            churn::entrants,
            15,
            vec![row("100k particles, 10% replaced", "queue", PEERS, 1.3)],
        ),
        workload(
            "add and remove",
            reshape::entrants,
            20,
            vec![
                row("add, then remove, on 10k", "dense", &[HECS], 1.5),
                row("the same, with a sparse component", "sparse", &[SPARSEY], 0.8),
            ],
        ),
        workload(
            "get by id",
            look_up::entrants,
            20,
            vec![
                only("single", row("get 100k by id, single calls", "single", &[HECS], 1.5)),
                only("view", row("get 100k by id, through a view", "view", &[HECS], 0.8)),
            ],
        ),
        workload(
            "events",
            events::entrants,
            15,
            vec![
                row("100k events to two handlers", "handlers", &[events::CROSSBEAM], 8.0),
                row("100k events to two handlers", "handlers", &[BEVY], 0.7),
            ],
        ),
        workload(
            "snapshot",
            snapshot::entrants,
            40,
            vec![row("snapshot and restore 10k", "reused", PEERS, 3.0)],
        ),
        workload(
            "save",
            saving::save,
            2,
            vec![
                row("save 100k, without reading back", "unchecked", &[HECS], 0.6),
                untargeted(row("save 100k, reading back", "read back", &[HECS], 0.0)),
            ],
        ),
        workload("load", saving::load, 2, vec![row("load 100k", "deserialize", &[HECS], 0.4)]),
        workload(
            "declared walk",
            declared::walk,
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
            threads::entrants,
            5,
            vec![row("heavy work on 10k, in parallel", "parallel", &[VENUS], 1.6)],
        ),
        workload(
            "pairs",
            pairs::entrants,
            20,
            vec![row("pairs among 10k moving boxes, 1% huge", "bands", &[pairs::PARRY], 1.3)],
        ),
        workload(
            "rules",
            rules::entrants,
            5,
            vec![row("two heavy rules on 10k, on 2 threads", "2 threads", &[VENUS], 1.6)],
        ),
    ]
}
