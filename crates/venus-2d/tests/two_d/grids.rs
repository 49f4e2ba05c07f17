//! The geometry and the collisions of maps in each orientation, and of polylines.

use fastrand::Rng;
use venus_2d::{Orientation, Stagger};

use crate::common::*;

with_both_solvers!(
    nothing_leaves_a_ring_of_cells,
    a_polyline_holds_bodies_from_both_sides,
    a_character_walks_over_the_joints_of_a_polyline,
);

fn orientations() -> Vec<Orientation> {
    use Stagger::*;
    let mut all = vec![
        Orientation::Orthogonal,
        Orientation::Isometric,
        Orientation::Oblique(vec2(6.0, -3.0)),
    ];
    for stagger in [OddRows, EvenRows, OddColumns, EvenColumns] {
        all.extend([Orientation::Staggered(stagger), Orientation::Hexagonal(stagger, 10.0)]);
    }
    all
}

fn empty_map(orientation: Orientation) -> TileMap {
    let mut map = solid_map([]).with_orientation(orientation).with_origin(vec2(-7.0, 3.0));
    map.cell_size = vec2(32.0, 24.0);
    map
}

fn center(map: &TileMap, cell: IVec2) -> Vec2 {
    let corners = map.cell_corners(cell);
    corners.iter().sum::<Vec2>() / corners.len() as f32
}

#[test]
fn a_point_is_in_the_outline_of_its_cell_and_collides_exactly_there() {
    let mut rng = Rng::with_seed(1);
    for orientation in orientations() {
        let mut map = empty_map(orientation);
        for _ in 0..150 {
            map.set(ivec2(rng.i32(-12..12), rng.i32(-12..12)), Tile::new(1));
        }
        let mut engine = with_gravity(0.0);
        engine.spawn(map.clone());
        let (space, mut hits) = (Space::new(&engine, 0), 0);
        for _ in 0..1000 {
            let point = vec2(rng.f32(), rng.f32()) * 300.0 - 150.0;
            let corners = map.cell_corners(map.cell_at(point));
            let edges = corners.iter().zip(corners.iter().cycle().skip(1));
            let depths = edges.map(|(&from, &to)| (to - from).normalize().perp_dot(point - from));
            let depth = depths.fold(f32::INFINITY, f32::min);
            assert!(depth > -1e-3, "{orientation:?} {point}");
            let is_hit = !space.at(point, 1).is_empty();
            assert!(
                depth < 0.01 || is_hit == map.blocks(map.cell_at(point)),
                "{orientation:?} {point}"
            );
            hits += usize::from(is_hit);
        }
        assert!(hits > 100, "{orientation:?}");
    }
}

#[test]
fn neighbours_are_the_cells_across_the_edges() {
    for orientation in orientations() {
        let map = empty_map(orientation);
        for cell in (-3..3).flat_map(|y| (-3..3).map(move |x| ivec2(x, y))) {
            let (corners, middle) = (map.cell_corners(cell), center(&map, cell));
            let edges = corners.iter().zip(corners.iter().cycle().skip(1));
            let across = edges.map(|(&from, &to)| map.cell_at(middle.lerp(from.midpoint(to), 1.2)));
            let sorted = |mut cells: Vec<IVec2>| {
                cells.sort_by_key(IVec2::to_array);
                cells
            };
            assert_eq!(
                sorted(map.neighbors(cell).collect()),
                sorted(across.collect()),
                "{orientation:?}"
            );
        }
    }
}

#[test]
fn every_tile_in_view_is_drawn_and_lower_rows_come_later() {
    for orientation in orientations() {
        let mut map = empty_map(orientation).with_stretch(true);
        for cell in (-40..40).flat_map(|y| (-40..40).map(move |x| ivec2(x, y))) {
            map.set(cell, Tile::new(1));
        }
        let view = Rect::new(0.5, 0.5, 199.0, 149.0);
        let in_view =
            map.tiles().iter().filter(|(cell, _)| map.cell_area(*cell).touches(&view)).count();
        let mut engine = Engine::new();
        engine.add_plugin(TileMaps::new()).unwrap();
        engine.spawn(map);
        let list = drawn(&mut engine, vec2(200.0, 150.0));
        let areas = list.quads().into_iter().map(|quad| {
            Rect::around(quad.place.transform_point2(Vec2::splat(0.5)), vec2(32.0, 24.0))
        });
        let areas = Vec::from_iter(areas.filter(|area| area.touches(&view)));
        assert_eq!(areas.len(), in_view, "{orientation:?}");
        let is_oblique = matches!(orientation, Orientation::Oblique(_));
        assert!(is_oblique || areas.is_sorted_by_key(|area| area.min.y.round()), "{orientation:?}");
    }
}

fn nothing_leaves_a_ring_of_cells(solver: Solver) {
    let mut rng = Rng::with_seed(2);
    for orientation in orientations() {
        let mut map = empty_map(orientation);
        for cell in (-20..20).flat_map(|y| (-20..20).map(move |x| ivec2(x, y))) {
            let distance = center(&map, cell).length();
            map.set(cell, Tile::new((70.0..130.0).contains(&distance).into()));
        }
        let mut engine = solver.with_gravity(300.0);
        engine.spawn(map.clone());
        let ball = engine.spawn((Transform::default(), Collider::circle(4.0), solver.swept_body()));
        for _ in 0..12 {
            body(&mut engine, ball).velocity = direction(rng.f32() * 7.0) * 3000.0;
            run(&mut engine, 6);
            let at = position(&engine, ball);
            assert!(at.length() < 90.0 && !map.blocks(map.cell_at(at)), "{orientation:?} {at}");
        }
    }
}

fn polyline(engine: &mut Engine, points: &[[f32; 2]]) -> EntityId {
    let mut collider = Collider::default().with_friction(0.6);
    collider.shape = Shape::Polyline(points.iter().copied().map(Vec2::from).collect());
    engine.spawn((Transform::default(), collider))
}

fn a_polyline_holds_bodies_from_both_sides(solver: Solver) {
    for side in [1.0, -1.0] {
        let mut engine = solver.with_gravity(900.0 * side);
        let line = polyline(&mut engine, &[[-100.0, 0.0], [0.0, 0.0], [0.0, 0.0], [100.0, 0.0]]);
        let block = spawn_crate(&mut engine, 2.0, -300.0 * side);
        let ball = (Transform::at(50.0, -600.0 * side), Collider::circle(3.0), Body::dynamic());
        let ball = engine.spawn(ball);
        engine.deserialize(&engine.serialize().unwrap()).unwrap();
        run(&mut engine, 150);
        assert_near(position(&engine, block), vec2(2.0, -8.0 * side), 0.6);
        assert_near(position(&engine, ball), vec2(50.0, -3.0 * side), 0.6);
        let hit =
            Space::new(&engine, 0).ray(vec2(-50.0, -20.0 * side), vec2(-50.0, 20.0 * side), 1);
        let hit = hit.unwrap();
        assert_eq!((hit.entity, hit.normal), (line, vec2(0.0, -side)));
    }
}

fn a_character_walks_over_the_joints_of_a_polyline(solver: Solver) {
    let mut engine = solver.with_gravity(900.0);
    let ground =
        [[-50.0, 0.0], [20.0, 0.0], [40.0, 0.0], [80.0, -20.0], [200.0, -20.0], [200.0, -90.0]];
    polyline(&mut engine, &ground);
    let hero = (Transform::at(0.0, -9.0), Collider::rect(12.0, 16.0), solver.swept_body());
    let hero = engine.spawn(hero);
    assert_near(walk(&mut engine, hero, 120.0, 200), vec2(194.0, -28.0), 0.6);
    assert!(body(&mut engine, hero).is_grounded());
}
