mod seams;

use venus_2d::{ColliderOutlines, Painter, Pixels};

use crate::common::pixels::*;
use crate::common::*;

fn sprite_at(place: Transform, image: &str, sprite: Sprite) -> DrawList {
    let (mut engine, mut sheets) = (Engine::new(), Sheets::new());
    sheets.insert("four", Sheet::grid(image, Vec2::splat(2.0), 1, 1).unwrap());
    engine.add_plugin(Sprites::new(sheets)).unwrap();
    engine.spawn((place, sprite));
    drawn(&mut engine, vec2(3.0, 2.0))
}

#[test]
fn sprites_flip_turn_tint_and_stack() {
    let (plain, middle) = (Sprite::new("four", ""), Transform::at(1.0, 1.0));
    let second = Part::new("four", "").with_offset(Vec2::X).with_tint(Color::rgb(0, 255, 0));
    for (place, sprite, expected) in [
        (middle, plain.clone(), "RG. BW."),
        (middle, plain.clone().with_flip_x(true), "GR. WB."),
        (middle, plain.clone().with_flip_y(true), "BW. RG."),
        (middle.with_rotation(std::f32::consts::FRAC_PI_2), plain.clone(), "BR. WG."),
        (middle, plain.clone().with_anchor(Vec2::ZERO), "... .RG"),
        (middle, plain.clone().with_tint(Color::rgb(255, 0, 255)), "R.. BM."),
        (middle, plain.clone().with_visible(false), "... ..."),
        (middle, plain.clone().with_part(second), "R.G B.G"),
    ] {
        assert_eq!(painted(&sprite_at(place, "four.png", sprite), four_colors()), expected);
    }
    assert_eq!(painted(&sprite_at(middle, "four.png#00ff00", plain), four_colors()), "R.. BW.");
}

#[test]
fn a_missing_image_is_a_named_warning_and_a_placeholder() {
    for assets in [Assets::new(), Assets::new().with("hero.png", b"GIF89a".to_vec())] {
        let list = sprite_at(Transform::at(1.0, 1.0), "hero.png", Sprite::new("four", ""));
        assert_eq!(painted(&list, assets.clone()), "M.. .M.");
        let mut painter = Painter::new(assets);
        (0..2).for_each(|_| drop(painter.png(&list, 1.0).unwrap()));
        assert!(
            matches!(painter.warnings().collect::<Vec<_>>()[..], [only] if only.contains("\"hero.png\""))
        );
        assert_says(painter.png(&list, 0.0), &["0 by 0"]);
    }
}

#[test]
fn an_image_in_another_format_says_which() {
    for (bytes, cause) in [
        (&b"GIF89a"[..], "GIF"),
        (b"RIFF\0\0\0\0WEBP", "WebP"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (b"\x89PNG\r\n", "can't decode the PNG"),
        (b"hello", "save it as a PNG"),
        (b"", "empty"),
    ] {
        assert_says(Pixels::load(&Assets::new().with("a.png", bytes), "a.png"), &[cause]);
    }
}

#[test]
#[cfg(feature = "jpeg")]
fn jpegs_decode_within_the_size_limit() {
    // Each is 16 by 8, with a left and a right half of one colour.
    let colored = include_bytes!("drawing/progressive.jpg");
    let load = |bytes: &[u8]| Pixels::load(&Assets::new().with("a", bytes.to_vec()), "a");
    for (bytes, halves) in [
        (&colored[..], [RED, BLUE]),
        (include_bytes!("drawing/cmyk.jpg"), [RED, BLUE]),
        (include_bytes!("drawing/grey.jpg"), [[76, 76, 76, 255], [29, 29, 29, 255]]),
    ] {
        let pixels = load(bytes).unwrap();
        assert_eq!((pixels.width, pixels.height, pixels.rgba.len()), (16, 8, 128));
        for (found, wanted) in pixels.rgba.iter().zip((0..).map(|index| halves[index / 8 % 2])) {
            assert!(found.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) < 4), "{found:?}");
        }
    }
    let mut wide = colored.to_vec();
    let header = wide.windows(2).position(|marker| marker == [0xff, 0xc2]).unwrap();
    wide[header + 7..][..2].copy_from_slice(&20_000u16.to_be_bytes());
    assert_says(load(&wide), &["20000 by 8", "at most 8192"]);
    assert_says(load(&colored[..40]), &["can't decode the JPEG"]);
}

#[test]
fn text_and_outlines_need_no_assets() {
    let mut list = DrawList::new(DrawList::text_size("i.1"));
    list.text(Depth::HUD, Vec2::ZERO, 1.0, "i.1", Color::WHITE);
    assert_eq!(painted(&list, Assets::new()), "WWW....W. .W....WW. .W.....W. .W.....W. WWW.W.WWW");
    assert!((' '..='~').all(|letter| DrawList::text_size(&letter.to_string()).x > 0.0));

    let mut engine = Engine::new();
    engine.add_drawer(ColliderOutlines::new()).unwrap();
    engine.spawn((Transform::at(20.0, 20.0), Collider::circle(5.0)));
    engine.spawn(solid_map([ivec2(1, 1), ivec2(50, 1)]));
    assert_eq!(drawn(&mut engine, Vec2::splat(99.0)).quads().len(), 16 + 4);
}

#[test]
fn colors_are_saved_as_text() {
    for text in ["#102030", "#1020ff", "#102030fe", "#00000000"] {
        assert_eq!(String::from(Color::try_from(text.to_owned()).unwrap()), text);
    }
    for text in ["red", "#12345", "#+12345", "#ééé"] {
        assert_says(Color::try_from(text.to_owned()), &[text, "#rrggbb"]);
    }
}

#[test]
fn outlines_and_circles_are_closed_rings_of_lines() {
    let ends = |draw: &dyn Fn(&mut DrawList)| {
        let mut list = DrawList::new(Vec2::splat(100.0));
        draw(&mut list);
        let end = |quad: &venus_2d::Quad, x| quad.place.transform_point2(vec2(x, 0.5));
        let lines: Vec<_> = list.quads().iter().map(|it| [end(it, 0.0), end(it, 1.0)]).collect();
        let next = lines.iter().cycle().skip(1);
        assert!(lines.iter().zip(next).all(|(line, next)| line[1].distance(next[0]) < 1e-3));
        Vec::from_iter(lines.iter().map(|line| line[0]))
    };
    let rect = Rect::new(10.0, 20.0, 30.0, 40.0);
    let corners = [rect.min, vec2(40.0, 20.0), rect.max, vec2(10.0, 60.0)];
    assert_eq!(ends(&|list| list.outline(Depth::HUD, rect, Color::WHITE)), corners);
    let ring = ends(&|list| list.circle(Depth::HUD, Vec2::splat(50.0), 30.0, Color::WHITE));
    assert!(ring.len() > 20);
    assert!(ring.iter().all(|at| (at.distance(Vec2::splat(50.0)) - 30.0).abs() < 1e-3));
}
